-- Each body is a Protobuf message; `kind` says which.
CREATE TABLE records (
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- A server raises the epoch when it opens the store, and writes only while the epoch is still its own.
CREATE TABLE leader (epoch INTEGER NOT NULL);
INSERT INTO leader VALUES (0);
