-- The snapshot that a check compares GitHub with, and the log of what it found.
--
-- This file's name is how prwatch knows its own database: unlike `application_id`, it survives
-- `.dump`. Times are UTC, as 2026-09-10T08:00:00Z. Everything here must parse in SQLite 3.40.

CREATE TABLE accounts (
    id                    INTEGER PRIMARY KEY,
    host                  TEXT NOT NULL,
    node_id               TEXT NOT NULL,
    login                 TEXT NOT NULL,
    first_checked_at      TEXT,
    checked_at            TEXT,
    completely_checked_at TEXT,
    backfilled_at         TEXT,
    covered_since         TEXT,
    -- JSON: where an interrupted backfill goes on.
    backfill_place        TEXT,
    UNIQUE (host, node_id)
) STRICT;

-- Never pruned, so that the whole log follows a rename or a change of visibility.
CREATE TABLE repositories (
    id         INTEGER PRIMARY KEY,
    host       TEXT NOT NULL,
    node_id    TEXT NOT NULL,
    name       TEXT NOT NULL,
    url        TEXT NOT NULL,
    is_private INTEGER NOT NULL,
    UNIQUE (host, node_id)
) STRICT;

CREATE TABLE pull_requests (
    account_id       INTEGER NOT NULL REFERENCES accounts,
    node_id          TEXT NOT NULL,
    repository_id    INTEGER NOT NULL REFERENCES repositories,
    number           INTEGER NOT NULL,
    title            TEXT NOT NULL,
    state            TEXT NOT NULL,
    is_draft         INTEGER NOT NULL,
    opened_at        TEXT NOT NULL,
    updated_at       TEXT NOT NULL,
    finished_at      TEXT,
    last_activity_at TEXT NOT NULL,
    is_unresolved    INTEGER NOT NULL,
    ci               TEXT,
    turn             TEXT NOT NULL,
    -- JSON, both: why it is your move, and what the rules carry from check to check.
    reasons          TEXT NOT NULL,
    memory           TEXT NOT NULL,
    PRIMARY KEY (account_id, node_id)
) STRICT;

-- A delta carries all that must outlive the pruning of its pull request. `kind` has no CHECK, so
-- that a new kind does not mean rebuilding the log.
CREATE TABLE deltas (
    id            INTEGER PRIMARY KEY CHECK (id > 0),
    account_id    INTEGER NOT NULL REFERENCES accounts,
    node_id       TEXT NOT NULL,
    repository_id INTEGER NOT NULL REFERENCES repositories,
    number        INTEGER NOT NULL,
    title         TEXT NOT NULL,
    opened_at     TEXT NOT NULL,
    updated_at    TEXT NOT NULL,
    kind          TEXT NOT NULL,
    source        TEXT NOT NULL,
    occurred_at   TEXT NOT NULL,
    noticed_at    TEXT NOT NULL,
    actor         TEXT,
    detail        TEXT,
    -- GitHub's id for the comment, review or commit behind it.
    cause_id      TEXT,
    -- What the address of the comment or review adds to the pull request's.
    anchor        TEXT,
    -- For `stale`, the last activity.
    idle_since    TEXT
) STRICT;

CREATE INDEX deltas_by_time ON deltas (occurred_at);
CREATE INDEX deltas_by_pull_request ON deltas (account_id, node_id, kind);

CREATE TRIGGER deltas_refuse_update BEFORE UPDATE ON deltas
BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;

CREATE TRIGGER deltas_refuse_delete BEFORE DELETE ON deltas
BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;

-- REPLACE deletes without firing the trigger above. An id that SQLite will choose shows as -1.
CREATE TRIGGER deltas_refuse_replace BEFORE INSERT ON deltas
WHEN NEW.id BETWEEN 1 AND (SELECT max(id) FROM deltas)
BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;

CREATE TABLE checks (
    id            INTEGER PRIMARY KEY,
    checked_at    TEXT NOT NULL,
    warning       TEXT,
    -- JSON: what the warnings were about, so that `--quiet` can tell a new one.
    warning_codes TEXT NOT NULL
) STRICT;

-- `place` is the id of the last delta that the reader was shown.
CREATE TABLE readers (
    name  TEXT PRIMARY KEY,
    place INTEGER NOT NULL
) STRICT;
