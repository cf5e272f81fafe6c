-- Each step may have been taken already: restoring a dump from before this version leaves these tables in place.

-- Where the leader reaches a standby, to run the instances of its process zones.
ALTER TABLE servers ADD COLUMN IF NOT EXISTS endpoint text NOT NULL DEFAULT '';

-- One row. Commits are numbered, so that one can be repeated safely and its first try cannot land after a later one.
CREATE TABLE IF NOT EXISTS last_commit (number bigint NOT NULL);
INSERT INTO last_commit SELECT 0 WHERE NOT EXISTS (SELECT FROM last_commit);

-- Every server copies these to its data directory, and back again after a restore.
CREATE TABLE IF NOT EXISTS revoked_tokens (hash text PRIMARY KEY);

-- Standbys leave their background errors here, and the leader takes them to count and show.
CREATE TABLE IF NOT EXISTS standby_faults (body bytea NOT NULL);
