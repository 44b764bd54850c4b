-- Format 3: the tables that both ledgers share. Those that each ledger has for itself are in ledger.sql.
-- Ids are the first 64 bits of a hash of what they name, so that stores from different machines agree.
-- Each table is a set of observations, so a merge is a union.

CREATE TABLE flags (name TEXT PRIMARY KEY) WITHOUT ROWID;  -- 'made-up' marks the demo's store

-- Compressed JSON, kept once however many rows share it.
CREATE TABLE blobs (id INTEGER PRIMARY KEY, json BLOB NOT NULL);

CREATE TABLE environments (
    id INTEGER PRIMARY KEY,
    version TEXT NOT NULL,     -- empty for a checkout
    packages INTEGER NOT NULL  -- blob: what was resolved
);

-- What checks set out to do, so that "not checked" can be told from "not supported".
CREATE TABLE runs (day TEXT, version TEXT, newest_crawl TEXT, PRIMARY KEY (day, version, newest_crawl)) WITHOUT ROWID;
CREATE TABLE wanted (host TEXT, day TEXT, PRIMARY KEY (host, day)) WITHOUT ROWID;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    name TEXT NOT NULL,     -- of its pages' addresses, statuses and texts
    tally TEXT NOT NULL,
    pages INTEGER NOT NULL  -- blob
);

-- The failures that each known issue covered when it was first seen.
CREATE TABLE acknowledgements (entry TEXT, made REAL, failures TEXT, PRIMARY KEY (entry, made, failures)) WITHOUT ROWID;

-- What tardir has announced or noted, and when: a break in the feed, for example. A notice is a JSON list of texts.
CREATE TABLE notices (channel TEXT, made REAL, notice TEXT, PRIMARY KEY (channel, made, notice)) WITHOUT ROWID;
