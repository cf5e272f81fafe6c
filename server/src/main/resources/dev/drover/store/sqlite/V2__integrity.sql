-- CRC-32C of the kind, the key and the body. A row of 0.1.0 has none until it is written again.
ALTER TABLE records ADD COLUMN checksum INTEGER;

-- Also noted beside the database, so that lost commits show.
ALTER TABLE leader ADD COLUMN commits INTEGER NOT NULL DEFAULT 0;

-- Always empty between transactions. Filling and emptying it leaves free pages in the file.
CREATE TABLE reserve (filling BLOB NOT NULL);
