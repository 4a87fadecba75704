CREATE TABLE IF NOT EXISTS "users" ("id" integer PRIMARY KEY AUTOINCREMENT NOT NULL, "name" varchar COLLATE NOCASE, "admin" boolean DEFAULT 0 NOT NULL, "at" datetime(6));
CREATE TABLE sqlite_sequence(name,seq);
CREATE TABLE IF NOT EXISTS "posts" ("code" varchar PRIMARY KEY, "user_id" integer, CONSTRAINT "fk_1"
FOREIGN KEY ("user_id")
  REFERENCES "users" ("id")
 ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED, CONSTRAINT known CHECK (code IN ('a', 'b')));
CREATE UNIQUE INDEX "by_name" ON "users" ("name" COLLATE NOCASE) WHERE admin = 1 /*application='Blog'*/;
CREATE VIRTUAL TABLE search USING fts5(body, tokenize=porter)
/* search(body) */;
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
CREATE TRIGGER tidy AFTER DELETE ON users BEGIN
  DELETE FROM search; DROP TABLE posts;
END;
