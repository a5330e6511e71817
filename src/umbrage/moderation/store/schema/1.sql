-- Format 1, as released in 0.2.0. Never edit it: add the next file. Times are seconds since 1970.

CREATE TABLE settings (retention_days INTEGER NOT NULL);

-- A Mastodon host, or "discord".
CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    watched_since REAL NOT NULL,
    read_until REAL NOT NULL,
    problem TEXT NOT NULL DEFAULT ''
);

-- One row for each version of a post. Where no rule matched, `post` and `analysis` are NULL.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: an open page may still hold an expired one
    source TEXT NOT NULL,
    post_id TEXT NOT NULL,
    digest BLOB NOT NULL,
    written_at REAL NOT NULL,
    decided_at REAL NOT NULL,
    model TEXT NOT NULL,
    score REAL,
    rules TEXT NOT NULL,  -- JSON
    why TEXT NOT NULL,
    post TEXT,  -- JSON
    analysis TEXT,  -- JSON
    offender TEXT,  -- community and author
    model_says_toxic INTEGER NOT NULL,
    queued INTEGER NOT NULL,
    UNIQUE (source, post_id, digest)
);
CREATE INDEX decisions_by_age ON decisions (decided_at);
CREATE INDEX decisions_by_offender ON decisions (offender) WHERE offender IS NOT NULL;
CREATE INDEX decisions_in_queue ON decisions (id) WHERE queued;

-- People's verdicts, from the queue or from Perspective's suggestscore.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    decision INTEGER UNIQUE REFERENCES decisions ON DELETE CASCADE,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    toxic INTEGER NOT NULL,
    labelled_at REAL NOT NULL
);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    needs_approval INTEGER NOT NULL,
    step TEXT NOT NULL,  -- JSON
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'due', 'started', 'done', 'skipped', 'failed', 'unsure', 'cancelled')
    ),
    note TEXT NOT NULL DEFAULT '',
    started_at REAL,
    changed_at REAL NOT NULL
);
CREATE INDEX actions_by_decision ON actions (decision);
CREATE INDEX actions_by_state ON actions (state);
