-- Format 2. Ids are the first 64 bits of a hash of what they name, so that stores from different machines agree.
-- `is_check` is 1 for what a health check asked for, and 0 for what a command only looked at.

-- OBSERVED. Each table is a set, so a merge is a union. A row is taken back only when it is shown to be untrue.

CREATE TABLE IF NOT EXISTS flags (name TEXT PRIMARY KEY) WITHOUT ROWID;  -- 'made-up' marks the demo's store

-- Compressed JSON, kept once however many rows share it.
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, json BLOB NOT NULL);

-- The days on which a release was found to work, or not to.
CREATE TABLE installs (
    version TEXT,
    uploaded TEXT,
    day TEXT,
    is_check INTEGER,
    failure TEXT,   -- empty if it works
    about INTEGER,  -- blob: its hosts and fields; 0 if it does not work
    PRIMARY KEY (version, uploaded, day, is_check, failure, about)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS environments (
    id INTEGER PRIMARY KEY,
    version TEXT,              -- empty for a checkout; NULL for one that was run where it lay
    packages INTEGER NOT NULL  -- blob: what was resolved
);

-- What checks set out to do, so that "not checked" can be told from "not supported".
CREATE TABLE runs (day TEXT, version TEXT, newest_crawl TEXT, PRIMARY KEY (day, version, newest_crawl)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS wanted (host TEXT, day TEXT, PRIMARY KEY (host, day)) WITHOUT ROWID;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    name TEXT NOT NULL,     -- of its pages' addresses, statuses and texts
    tally TEXT NOT NULL,
    pages INTEGER NOT NULL  -- blob
);

-- The columns are those of records.observations.Sampling.
CREATE TABLE samplings (
    host TEXT,
    day TEXT,
    sample INTEGER,
    source TEXT,
    crawl TEXT,
    is_check INTEGER,
    is_complete INTEGER,
    is_cut INTEGER,  -- records.content.Cut
    is_barred INTEGER,
    recogniser INTEGER,
    saved_at INTEGER,
    PRIMARY KEY (host, day, sample, source, crawl, is_check, is_complete, is_cut, is_barred, recogniser, saved_at)
) WITHOUT ROWID;

-- Which releases were run on which samples, and for which dates.
CREATE TABLE trials (
    host TEXT,
    sample INTEGER,
    code INTEGER,
    is_check INTEGER,
    day TEXT,
    version TEXT,
    PRIMARY KEY (host, sample, code, is_check, day, version)
) WITHOUT ROWID;

CREATE TABLE parses (
    code INTEGER,  -- of all that reaches the page: the scraper, the shared code, the dependencies and the probe
    page INTEGER,
    stopped_by TEXT,  -- the limits, if one of them ended the parse; otherwise empty
    duration REAL,
    memory INTEGER,
    field_values INTEGER,  -- blob
    errors INTEGER,        -- blob: the fields, their errors, and the names of the steps
    environment INTEGER,   -- in which it was measured
    is_check INTEGER,
    step_seconds BLOB,     -- little-endian 32-bit floats
    PRIMARY KEY (code, page, stopped_by, duration, memory, field_values, errors, environment, is_check, step_seconds)
) WITHOUT ROWID;

-- What the team knows, and since when: the failures that a known issue covered, and the changes that were reported.
CREATE TABLE acknowledgements (entry TEXT, made REAL, failures TEXT, PRIMARY KEY (entry, made, failures)) WITHOUT ROWID;

-- DERIVED. Judging makes it again from the parses and the cached pages.

CREATE TABLE scores (
    host TEXT,
    sample INTEGER,
    code INTEGER,
    is_check INTEGER,
    rules INTEGER NOT NULL,     -- 0 when it is out of date
    is_final INTEGER NOT NULL,  -- no parse is still to come, or may be tried again; see scores.UNTIL_ANOTHER_RELEASE
    detail INTEGER NOT NULL,    -- blob: causes, and time by step
    checks INTEGER NOT NULL,    -- blob: for each page, the blob of its checks
    -- The rest are the columns of records.observations.SampleScore.
    success INTEGER NOT NULL,
    partial INTEGER NOT NULL,
    error INTEGER NOT NULL,
    needs_network INTEGER NOT NULL,
    suspect INTEGER NOT NULL,
    unchecked INTEGER NOT NULL,
    score REAL,
    duration REAL NOT NULL,
    memory INTEGER NOT NULL,
    measured_with TEXT NOT NULL,
    faults TEXT NOT NULL,
    coverage TEXT NOT NULL,
    PRIMARY KEY (host, sample, code, is_check)
);
