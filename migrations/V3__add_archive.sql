-- The log holds only news, so nothing could say what happened on a pull request, and a check had to
-- read a whole conversation again for one new comment. The archive keeps the facts.
--
-- Tables and views must parse in SQLite 3.40.

ALTER TABLE accounts ADD COLUMN searched_at TEXT;
ALTER TABLE accounts ADD COLUMN upgraded_at TEXT;
ALTER TABLE accounts ADD COLUMN lost_until TEXT;
-- Both are JSON: the pull requests that are still to be fetched, and what the host or token lacks.
ALTER TABLE accounts ADD COLUMN leftovers TEXT NOT NULL DEFAULT '{}';
ALTER TABLE accounts ADD COLUMN gaps TEXT NOT NULL DEFAULT '{}';

UPDATE accounts SET searched_at = completely_checked_at, upgraded_at = checked_at;

ALTER TABLE readers ADD COLUMN ran_at TEXT;
ALTER TABLE readers ADD COLUMN failing_since TEXT;
-- This is JSON: what the reader was last warned of, so that a new warning can be told apart.
ALTER TABLE readers ADD COLUMN warning_codes TEXT NOT NULL DEFAULT '[]';

UPDATE readers
SET warning_codes = coalesce((SELECT warning_codes FROM checks ORDER BY id DESC LIMIT 1), '[]');

-- These two indexes are second copies, for recovery to read if a table's only page is damaged.
CREATE INDEX readers_copy ON readers (name, place);
CREATE INDEX repositories_copy ON repositories (host, node_id, name, url, is_private);

ALTER TABLE pull_requests ADD COLUMN waiting_for TEXT;
ALTER TABLE pull_requests ADD COLUMN since TEXT NOT NULL DEFAULT '';
-- Both are JSON: the names behind the turn, and what GitHub last said besides the timeline.
ALTER TABLE pull_requests ADD COLUMN grounds TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pull_requests ADD COLUMN facts TEXT NOT NULL DEFAULT '{}';

-- `memory` becomes one object per rule. Whatever held at the last check is no news afterwards.
UPDATE pull_requests AS p
SET waiting_for = CASE WHEN turn = 'them' THEN 'review' END,
    since = last_activity_at,
    facts = json_object(
        'head', memory ->> '$.reading.revision.head',
        'is_archived', json(iif(memory ->> '$.is_archived', 'true', 'false')),
        'last_fetch', json(CASE WHEN memory ->> '$.reading' IS NOT NULL THEN json_object(
            'at', a.checked_at,
            'revision', memory -> '$.reading.revision'
        ) END)
    ),
    memory = json_object(
        'judged', json(coalesce(memory -> '$.remarks', '[]')),
        'reopened_by', memory ->> '$.reopened_by',
        'activity', json_object(
            'inherited', CASE WHEN memory ->> '$.reading' IS NOT NULL THEN last_activity_at END,
            'announced_at', coalesce(memory ->> '$.announced_at', a.checked_at),
            'stale_spell', memory ->> '$.stale_spell'
        ),
        'ci', json_object(
            'blind_until', iif(
                memory ->> '$.is_behind',
                coalesce(a.completely_checked_at, a.first_checked_at),
                a.checked_at
            ),
            'logged', json((
                SELECT json_group_array(json_array(failed.value, (
                    SELECT detail FROM deltas AS d
                    WHERE d.account_id = p.account_id AND d.node_id = p.node_id
                      AND d.kind = 'ci_failed' AND d.cause_id = failed.value
                    ORDER BY d.id DESC
                )))
                FROM json_each(p.memory, '$.failed_commits') AS failed
            ))
        ),
        'conflict', json_object(
            'has_conflict', json(iif(memory ->> '$.has_conflict', 'true', 'false')),
            'since', (
                SELECT max(occurred_at) FROM deltas AS d
                WHERE d.account_id = p.account_id AND d.node_id = p.node_id AND d.kind = 'conflict'
            )
        )
    )
FROM accounts AS a
WHERE a.id = p.account_id;

-- One row for each pull request that was ever seen. Unlike the snapshot, it is never pruned.
CREATE TABLE archive (
    id                INTEGER PRIMARY KEY,
    account_id        INTEGER NOT NULL REFERENCES accounts,
    node_id           TEXT NOT NULL,
    repository_id     INTEGER NOT NULL REFERENCES repositories,
    number            INTEGER NOT NULL,
    title             TEXT NOT NULL,
    state             TEXT NOT NULL,
    opened_at         TEXT NOT NULL,
    updated_at        TEXT NOT NULL,
    finished_at       TEXT,
    -- These three repeat what the log last says, so that a report need not read the log.
    outcome           TEXT,
    outcome_at        TEXT,
    has_landed        INTEGER NOT NULL DEFAULT 0,
    -- Whether a closed pull request has been searched for a sign that it landed.
    is_examined       INTEGER NOT NULL DEFAULT 0,
    -- The rest is null until the details have been fetched.
    ready_at          TEXT,
    first_response_at TEXT,
    first_approval_at TEXT,
    response_seconds  INTEGER,
    additions         INTEGER,
    deletions         INTEGER,
    branch            TEXT,
    branch_repository TEXT,
    base              TEXT,
    head              TEXT,
    -- This is JSON: how long GitHub's lists were, and which queries read them.
    totals            TEXT,
    UNIQUE (account_id, node_id)
) STRICT;

CREATE INDEX archive_by_number ON archive (number);
CREATE INDEX archive_by_response ON archive (account_id, repository_id, response_seconds);

-- Each event of a timeline, once. `act` is the JSON that the rules read, and never holds a text.
-- An event without a `type` is one that only the rules see.
CREATE TABLE events (
    pull_id   INTEGER NOT NULL REFERENCES archive,
    node_id   TEXT NOT NULL,
    at        TEXT NOT NULL,
    type      TEXT,
    actor     TEXT NOT NULL,
    actor_id  TEXT,
    role      TEXT NOT NULL,
    detail    TEXT,
    anchor    TEXT,
    is_review INTEGER NOT NULL,
    is_gone   INTEGER NOT NULL,
    is_judged INTEGER NOT NULL,
    act       TEXT NOT NULL,
    UNIQUE (pull_id, node_id)
) STRICT;

-- Reviews are few among the events, and `stats --by reviewer` reads them from this index alone.
CREATE INDEX events_of_reviewing ON events (pull_id, at, is_review, actor, detail, type, role)
WHERE type = 'review_requested' OR (is_review AND role = 'other_person');

CREATE TABLE failed_checks (
    id              INTEGER PRIMARY KEY,
    pull_id         INTEGER NOT NULL REFERENCES archive,
    commit_oid      TEXT NOT NULL,
    name            TEXT NOT NULL,
    url             TEXT,
    failed_at       TEXT NOT NULL,
    passed_on_rerun INTEGER NOT NULL,
    UNIQUE (pull_id, commit_oid, name)
) STRICT;

-- A pull request sleeps until `until`, or until it has news with an id above `after_delta`.
CREATE TABLE snoozes (
    account_id  INTEGER NOT NULL REFERENCES accounts,
    node_id     TEXT NOT NULL,
    after_delta INTEGER NOT NULL,
    until       TEXT,
    PRIMARY KEY (account_id, node_id)
) STRICT;

CREATE TABLE housekeeping (
    id           INTEGER PRIMARY KEY CHECK (id = 1),
    -- The highest id that a delta has ever had, and how many deltas damage has cost.
    log_end      INTEGER NOT NULL,
    lost_deltas  INTEGER NOT NULL,
    backed_up_at TEXT,
    -- Both are JSON: a recovery that `cli` has yet to hear of, and the config behind `events.role`.
    recovery     TEXT,
    bots         TEXT
) STRICT;

INSERT INTO housekeeping (id, log_end, lost_deltas) SELECT 1, coalesce(max(id), 0), 0 FROM deltas;

-- Each pull request as its latest change of state has it. Recovery reads this view too.
CREATE VIEW logged_prs AS
SELECT d.account_id, d.node_id, d.repository_id, d.number, d.title, d.opened_at, d.updated_at,
       iif(d.kind IN ('merged', 'closed'), d.kind, NULL) AS outcome,
       iif(d.kind IN ('merged', 'closed'), d.occurred_at, NULL) AS outcome_at,
       EXISTS (
           SELECT 1 FROM deltas AS later
           WHERE later.account_id = d.account_id AND later.node_id = d.node_id
             AND later.kind = 'landed' AND later.id > d.id
       ) AS has_landed
FROM deltas AS d
WHERE d.kind IN ('new', 'reopened', 'merged', 'closed') AND NOT EXISTS (
    SELECT 1 FROM deltas AS later
    WHERE later.account_id = d.account_id AND later.node_id = d.node_id AND later.id > d.id
      AND later.kind IN ('new', 'reopened', 'merged', 'closed')
);

INSERT INTO archive (account_id, node_id, repository_id, number, title, state, opened_at,
                     updated_at, finished_at, outcome, outcome_at)
SELECT l.account_id, l.node_id, coalesce(p.repository_id, l.repository_id),
       coalesce(p.number, l.number), coalesce(p.title, l.title), coalesce(l.outcome, 'open'),
       l.opened_at, coalesce(p.updated_at, l.updated_at), l.outcome_at, l.outcome, l.outcome_at
FROM logged_prs AS l
LEFT JOIN pull_requests AS p ON p.account_id = l.account_id AND p.node_id = l.node_id;

DROP VIEW open_prs;
CREATE VIEW open_prs AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       p.is_draft, p.opened_at, p.last_activity_at, r.host, a.login, p.turn, p.ci,
       p.waiting_for, p.since
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE p.state = 'open' AND NOT p.is_unresolved;

DROP VIEW finished_prs;
DROP VIEW final_outcomes;
CREATE VIEW finished_prs AS
SELECT r.repo || '#' || l.number AS pr, r.repo, l.number, l.title,
       r.url || '/pull/' || l.number AS url,
       l.outcome, l.opened_at, l.outcome_at AS finished_at,
       (strftime('%s', l.outcome_at) - strftime('%s', l.opened_at)) / 3600.0 AS hours_open,
       r.host, a.login, l.has_landed AS landed
FROM logged_prs AS l
JOIN named_repositories AS r ON r.id = l.repository_id
JOIN accounts AS a ON a.id = l.account_id
WHERE l.outcome IS NOT NULL;

CREATE VIEW prs AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       iif(p.state = 'closed' AND p.has_landed, 'landed', p.state) AS state,
       p.opened_at, p.ready_at, p.first_response_at, p.first_approval_at, p.finished_at,
       p.additions, p.deletions, p.totals IS NOT NULL AS has_details, r.host, a.login
FROM archive AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id;

CREATE VIEW timeline AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, e.at, e.type, e.actor,
       e.role = 'bot' OR e.actor LIKE '%[bot]' AS is_bot, e.detail,
       r.url || '/pull/' || p.number || coalesce(e.anchor, '') AS url, r.host, a.login
FROM events AS e
JOIN archive AS p ON p.id = e.pull_id
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE e.type IS NOT NULL;

CREATE VIEW check_failures AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, f.commit_oid, f.name, f.url,
       f.failed_at, f.passed_on_rerun, r.host, a.login
FROM failed_checks AS f
JOIN archive AS p ON p.id = f.pull_id
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id;
