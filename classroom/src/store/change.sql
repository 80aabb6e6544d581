-- Everything that markers have done. history.rs works out the current values from it.
CREATE TABLE change (
    number   INTEGER PRIMARY KEY AUTOINCREMENT, -- the order in which this copy learnt of it
    id       TEXT NOT NULL UNIQUE,              -- the same in every copy
    act      TEXT NOT NULL,                     -- shared by changes that are undone together
    subject  TEXT NOT NULL,                     -- a row's id, a PersonKey, or '' for the class
    field    TEXT NOT NULL,
    value    TEXT,                              -- NULL takes a value away
    work     TEXT NOT NULL DEFAULT '',          -- the work that the marker was looking at
    reason   TEXT NOT NULL DEFAULT '',
    marker   TEXT NOT NULL DEFAULT '',          -- unknown for what schema 1 stored, as is the time
    time     TEXT NOT NULL DEFAULT '',
    replaces TEXT NOT NULL DEFAULT '',          -- ids, with spaces between
    undoes   TEXT,                              -- an id
    scale    TEXT NOT NULL DEFAULT ''           -- JSON: what a number was given out of
) STRICT;

CREATE INDEX change_by_subject ON change (subject);
