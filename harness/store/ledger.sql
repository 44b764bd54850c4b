-- Format 3: the tables of one ledger. They are made twice: without a prefix for the history, and with `look_`.

-- OBSERVED. Each table is a set, so a merge is a union. A row is taken back only when it is shown to be untrue.

-- The days on which a release was found to work, or not to.
CREATE TABLE {prefix}installs (
    version TEXT,
    uploaded TEXT,
    day TEXT,
    failure TEXT,   -- empty if it works
    about INTEGER,  -- blob: its hosts and fields; 0 if it does not work
    PRIMARY KEY (version, uploaded, day, failure, about)
) WITHOUT ROWID;

-- The columns are those of records.observations.Sampling.
CREATE TABLE {prefix}samplings (
    host TEXT,
    day TEXT,
    sample INTEGER,
    source TEXT,
    crawl TEXT,
    is_complete INTEGER,
    is_cut INTEGER,  -- records.content.Cut
    is_barred INTEGER,
    recogniser INTEGER,
    saved_at INTEGER,
    PRIMARY KEY (host, day, sample, source, crawl, is_complete, is_cut, is_barred, recogniser, saved_at)
) WITHOUT ROWID;

-- Which releases were run on which samples, and for which dates.
CREATE TABLE {prefix}trials (
    host TEXT,
    sample INTEGER,
    code INTEGER,
    day TEXT,
    version TEXT,
    PRIMARY KEY (host, sample, code, day, version)
) WITHOUT ROWID;

CREATE TABLE {prefix}parses (
    code INTEGER,  -- of all that reaches the page: the scraper, the shared code, the dependencies and the probe
    page INTEGER,
    stopped_by TEXT,  -- the limits, if one of them ended the parse; otherwise empty. Any other text: make it again.
    duration REAL,
    memory INTEGER,
    field_values INTEGER,  -- blob
    errors INTEGER,        -- blob: the fields, their errors, and the names of the steps
    environment INTEGER,   -- in which it was measured
    step_seconds BLOB,     -- little-endian 32-bit floats
    PRIMARY KEY (code, page, stopped_by, duration, memory, field_values, errors, environment, step_seconds)
) WITHOUT ROWID;

-- DERIVED. Judging makes it again from the parses and the cached pages.

CREATE TABLE {prefix}scores (
    host TEXT,
    sample INTEGER,
    code INTEGER,
    rules INTEGER NOT NULL,     -- 0 when it is out of date
    is_final INTEGER NOT NULL,  -- one of the three states of tables.Finality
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
    PRIMARY KEY (host, sample, code)
);
