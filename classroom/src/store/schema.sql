CREATE TABLE setting (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE student (
    id          TEXT PRIMARY KEY,            -- a digest of the student's key, which names nobody
    sort_name   TEXT NOT NULL,
    identity    TEXT NOT NULL,               -- JSON
    work        TEXT NOT NULL DEFAULT '',    -- a digest of the files last graded
    exam        TEXT NOT NULL DEFAULT '',    -- a digest of what they were graded with
    resubmitted INTEGER NOT NULL DEFAULT 0,
    outcome     TEXT NOT NULL                -- JSON
) STRICT;
