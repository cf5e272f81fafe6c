-- Each body is a Protobuf message; `kind` says which.
CREATE TABLE records (
  kind text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (kind, key)
) WITH (fillfactor = 70);

-- One row. A server raises the epoch when it takes the lease, and writes only while the epoch is still its own.
CREATE TABLE leader (
  epoch bigint PRIMARY KEY,
  endpoint text NOT NULL,
  url text NOT NULL,
  expires timestamptz NOT NULL
);
INSERT INTO leader VALUES (0, '', '', '-infinity');

-- The hashes of the tokens in each server's data directory.
CREATE TABLE servers (
  host text PRIMARY KEY,
  token_hash text NOT NULL,
  read_token_hash text NOT NULL
);
