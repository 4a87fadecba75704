CREATE TYPE role AS ENUM ('guest', 'member', 'owner');
CREATE TABLE teams (id uuid PRIMARY KEY, code text NOT NULL UNIQUE);
CREATE TABLE users (
    id bigserial PRIMARY KEY,
    team_id uuid NOT NULL REFERENCES teams,
    boss_id bigint REFERENCES users ON DELETE SET NULL CHECK (boss_id <> id),
    email text,
    role role NOT NULL,
    active boolean NOT NULL,
    verified boolean,
    domain text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED,
    UNIQUE (team_id, id),
    CONSTRAINT owners CHECK (role <> 'owner' OR (active AND email LIKE '%@%'))
);
CREATE UNIQUE INDEX one_owner ON users (team_id) WHERE role = 'owner';
CREATE UNIQUE INDEX one_verified ON users (team_id, verified);
CREATE UNIQUE INDEX emails ON users (lower(email));
CREATE TABLE profiles (user_id bigint PRIMARY KEY REFERENCES users ON DELETE CASCADE);
CREATE TABLE tasks (
    team_id uuid NOT NULL REFERENCES teams DEFERRABLE,
    number int,
    user_id bigint,
    old_user_id bigint NOT NULL,
    team_code text DEFAULT 'none' REFERENCES teams (code) ON DELETE SET DEFAULT,
    state text CHECK (state IN ('open', 'done')),
    PRIMARY KEY (team_id, number),
    UNIQUE NULLS NOT DISTINCT (user_id, state),
    FOREIGN KEY (team_id, user_id) REFERENCES users (team_id, id) ON DELETE CASCADE
);
ALTER TABLE tasks ADD FOREIGN KEY (old_user_id) REFERENCES users NOT VALID;
CREATE TABLE notes (team_id uuid REFERENCES teams, task int, FOREIGN KEY (team_id, task) REFERENCES tasks);
