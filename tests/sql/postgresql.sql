-- PostgreSQL database dump, with statements of migrations after it.
\restrict 0oK2
SET statement_timeout = 0;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA billing;
CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;
COMMENT ON EXTENSION citext IS 'text; of any case';
CREATE TYPE public.role AS ENUM ('member', 'admin');
CREATE DOMAIN public.slug AS text CONSTRAINT slug_check CHECK ((VALUE ~ '^[a-z]+$'::text));
CREATE FUNCTION public.touch() RETURNS trigger LANGUAGE plpgsql AS $_$
BEGIN DROP TABLE users; RETURN NEW; END; $_$;
CREATE FUNCTION public.one() RETURNS integer LANGUAGE sql
    BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;
CREATE TABLE public.users (
    id bigint NOT NULL,
    email public.citext NOT NULL,
    "Role" public.role DEFAULT 'member'::public.role NOT NULL,
    key character varying(20) COLLATE pg_catalog."C",
    handle public.slug,
    active boolean DEFAULT true,
    karma integer DEFAULT '-1'::integer,
    tags text[] DEFAULT '{}'::text[],
    data jsonb,
    seen timestamp(6) without time zone DEFAULT now(),
    twice integer GENERATED ALWAYS AS ((karma * 2)) STORED,
    CONSTRAINT odd CHECK ((num_nulls(VARIADIC tags) = 0)),
    CONSTRAINT sane CHECK (((karma > 0) OR (key IS NULL)))
) WITH (fillfactor='70');
ALTER TABLE public.users OWNER TO app;
CREATE SEQUENCE public.users_id_seq START WITH 1 NO MINVALUE CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE billing.bills (id integer NOT NULL, user_id bigint, email public.citext, during tsrange);
ALTER TABLE billing.bills ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME billing.bills_id_seq CACHE 1);
CREATE TABLE public.events (at date) PARTITION BY RANGE (at);
CREATE TABLE public.old_events (at date);
ALTER TABLE ONLY public.events ATTACH PARTITION public.old_events FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
CREATE MATERIALIZED VIEW public.admins AS SELECT users.id, 1 AS rank FROM public.users WITH NO DATA;
COPY public.users (id, email) FROM stdin;
1	o'neil; DROP TABLE users;
\N	\N
\.
SELECT pg_catalog.setval('public.users_id_seq', 1, true);
ALTER TABLE ONLY public.users ADD CONSTRAINT users_pkey PRIMARY KEY (id) WITH (fillfactor='80');
ALTER TABLE ONLY public.users ADD CONSTRAINT by_email UNIQUE NULLS NOT DISTINCT (email) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY billing.bills ADD CONSTRAINT apart EXCLUDE USING gist (during WITH &&);
ALTER TABLE billing.bills ADD CONSTRAINT late CHECK ((user_id IS NOT NULL)) NOT VALID;
CREATE UNIQUE INDEX by_key ON public.users USING btree (lower((key)::text), karma DESC NULLS LAST) INCLUDE (seen) WHERE active;
CREATE UNIQUE INDEX by_token ON public.users USING btree (((data ->> 'token'::text)));
CREATE INDEX by_words ON public.users USING gin (key public.gin_trgm_ops (siglen='32'));
CREATE UNIQUE INDEX by_day ON ONLY public.events USING btree (at);
CREATE TRIGGER touch BEFORE UPDATE OF email, key ON public.users FOR EACH ROW EXECUTE FUNCTION public.touch();
CREATE TRIGGER gone AFTER DELETE ON public.users FOR EACH ROW EXECUTE FUNCTION public.touch();
CREATE RULE keep AS ON DELETE TO billing.bills DO INSTEAD (SELECT 1; SELECT 2;);
ALTER TABLE ONLY billing.bills ADD CONSTRAINT owner FOREIGN KEY (user_id) REFERENCES public.users(id) ON UPDATE CASCADE ON DELETE SET NULL (user_id);
ALTER TABLE ONLY billing.bills ADD CONSTRAINT mail FOREIGN KEY (email) REFERENCES public.users(email) ON UPDATE CASCADE NOT VALID;
ALTER TABLE billing.bills ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON billing.bills USING ((user_id = 1));
GRANT CREATE ON SCHEMA billing TO app;
\unrestrict 0oK2

DROP TRIGGER gone ON users;
CREATE TABLE IF NOT EXISTS users (other int);
CREATE TABLE Notes (id serial PRIMARY KEY, a int UNIQUE CHECK (a <> 1), b int NOT NULL REFERENCES users);
ALTER TABLE notes DROP CONSTRAINT notes_a_key, ALTER b DROP NOT NULL, ADD COLUMN IF NOT EXISTS a text;
DO $$ BEGIN
    IF random() < 0.5 THEN ALTER TABLE notes DROP CONSTRAINT notes_a_check; END IF;
END $$;
DO $$ BEGIN
    ALTER TABLE notes ADD CONSTRAINT parent FOREIGN KEY (a) REFERENCES notes ON DELETE CASCADE;
EXCEPTION WHEN duplicate_object THEN NULL; END $$;
SELECT create_hypertable('events', 'at');
