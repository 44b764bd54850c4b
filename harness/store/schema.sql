-- Format 1. Ids are the first 64 bits of a hash of what they name, so that stores from different machines agree.

CREATE TABLE flags (name TEXT PRIMARY KEY) WITHOUT ROWID;  -- 'made-up' marks the demo's store

-- Compressed JSON, kept once however many rows share it.
CREATE TABLE blobs (id INTEGER PRIMARY KEY, json BLOB NOT NULL);

CREATE TABLE releases (
    version TEXT PRIMARY KEY,
    uploaded TEXT NOT NULL,
    broken TEXT,    -- why it cannot be used
    about INTEGER,  -- blob: its hosts and fields
    made REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE environments (
    id INTEGER PRIMARY KEY,
    version TEXT,  -- NULL for a checkout
    packages INTEGER NOT NULL  -- blob: what was resolved
);

-- What runs set out to do, so that "not checked" can be told from "not supported".
CREATE TABLE runs (day TEXT, version TEXT, PRIMARY KEY (day, version)) WITHOUT ROWID;
CREATE TABLE wanted (host TEXT, day TEXT, PRIMARY KEY (host, day)) WITHOUT ROWID;

CREATE TABLE samples (id INTEGER PRIMARY KEY, host TEXT NOT NULL, tally TEXT NOT NULL, pages INTEGER NOT NULL);

CREATE TABLE checks (
    host TEXT,
    day TEXT,
    sample INTEGER NOT NULL,
    source TEXT NOT NULL,
    crawl TEXT,
    complete INTEGER NOT NULL,
    made REAL NOT NULL,
    PRIMARY KEY (host, day)
) WITHOUT ROWID;

-- Which releases were run for a host and a date.
CREATE TABLE cells (
    host TEXT,
    day TEXT,
    version TEXT,
    environment INTEGER NOT NULL,
    made REAL NOT NULL,
    PRIMARY KEY (host, day, version)
) WITHOUT ROWID;

-- Raw facts, keyed by what decides them.
CREATE TABLE parses (
    environment INTEGER,
    page INTEGER,
    field_values INTEGER NOT NULL,  -- blob
    trouble INTEGER NOT NULL,       -- blob
    duration REAL NOT NULL,
    memory INTEGER NOT NULL,
    stopped_by TEXT NOT NULL,       -- the limits, if one of them ended the parse; otherwise ''
    PRIMARY KEY (environment, page)
) WITHOUT ROWID;

-- Judgements of the parses. They are made again when the rules or the parses change.
CREATE TABLE summaries (
    host TEXT,
    sample INTEGER,
    environment INTEGER,
    rules INTEGER NOT NULL,  -- 0 when out of date
    is_final INTEGER NOT NULL,
    success INTEGER NOT NULL,
    partial INTEGER NOT NULL,
    error INTEGER NOT NULL,
    needs_network INTEGER NOT NULL,
    suspect INTEGER NOT NULL,
    score REAL,
    duration REAL NOT NULL,
    memory INTEGER NOT NULL,
    faults TEXT NOT NULL,
    detail INTEGER NOT NULL,  -- blob
    PRIMARY KEY (host, sample, environment)
) WITHOUT ROWID;
CREATE INDEX unfinished_summaries ON summaries (environment, host) WHERE NOT is_final;

-- The failures that each known issue covered when it was first seen.
CREATE TABLE acknowledgements (entry TEXT PRIMARY KEY, failures TEXT NOT NULL, made REAL NOT NULL) WITHOUT ROWID;
