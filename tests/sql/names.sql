CREATE TYPE odd AS ENUM ('in progress', 'in_progress', 'none', '', '1', 'User', 'null', 'row', 'all', 'stale', 'count', '待');
CREATE TABLE users (id int PRIMARY KEY, posts int, "in" odd CHECK ("in" IN ('none', 'count', 'null', 'row')));
CREATE TABLE "user" ("e-mail" text UNIQUE, e_mail text UNIQUE, "2fa" boolean NOT NULL, "?" int NOT NULL);
CREATE TABLE "User" ("createdAt" date CONSTRAINT "a: #b" CHECK ("createdAt" IS NULL));
CREATE TABLE posts (author text, author_id int REFERENCES users, not_id int REFERENCES users);
CREATE TABLE blog.posts ("userId" int REFERENCES users);
CREATE TABLE "2024" ();
CREATE TABLE "注文" ("名前" text NOT NULL);
