-- Your role in a pull request becomes data, and following is a third role.
--
-- Tables and views must parse in SQLite 3.40.

-- Without this, a view of the user's own could keep a table from being altered.
PRAGMA writable_schema = ON;

ALTER TABLE accounts DROP COLUMN backfill_place;
DROP INDEX pull_requests_by_own_branch;
ALTER TABLE pull_requests DROP COLUMN own_branch;
ALTER TABLE pull_requests RENAME COLUMN draft_seconds TO paused_seconds;

-- A stored answer would go stale, so `--public` asks GitHub each time.
DROP INDEX repositories_copy;
ALTER TABLE repositories DROP COLUMN is_private;
CREATE INDEX repositories_copy ON repositories (host, node_id, name, url);

DROP VIEW history;
DROP VIEW open_prs;
DROP VIEW open_reviews;
DROP VIEW logged_prs;
DROP VIEW prs;
DROP VIEW timeline;
DROP VIEW check_failures;

-- The log refuses updates, so an older delta has its role from its kind.
ALTER TABLE deltas ADD COLUMN logged_role TEXT;
ALTER TABLE deltas ADD COLUMN your_role TEXT GENERATED ALWAYS AS (coalesce(logged_role, iif(
    kind IN ('review_requested', 'review_answered', 'review_dismissed'), 'reviewer', 'author'
)));

ALTER TABLE pull_requests ADD COLUMN author TEXT;

UPDATE pull_requests AS p
SET author = (SELECT actor FROM events WHERE pull_id = p.id AND node_id = 'opened');

UPDATE pull_requests SET verdict_details = json_set(verdict_details, '$.is_archived', json('true'))
WHERE state = 'open' AND turn = 'nobody';

-- A landing was among the other events, which a follower does not watch.
UPDATE accounts
SET watched_since = json_patch(watched_since, json_object('landing', watched_since ->> '$.events'));

-- What is expected of a head becomes a fact, and resolved threads are kept. Without their counts,
-- the checks are read again under the new rules.
UPDATE pull_requests
SET facts = json_remove(
        json_replace(
            json_set(facts, '$.earlier_checks', json_object(
                'failed', json((SELECT json_group_array(key) FROM json_each(facts, '$.last_failed')))
            )),
            '$.requirements', json_patch(facts -> '$.requirements', json_object(
                'threads', facts -> '$.requirements.open_threads', 'open_threads', NULL
            ))
        ),
        '$.last_failed', '$.checks.counts'
    ),
    verdict_details = json_patch(verdict_details, json_object(
        'head', facts ->> '$.head', 'parent', NULL
    ))
WHERE is_watched;
UPDATE pull_requests SET facts = json_remove(facts, '$.requirements')
WHERE facts ->> '$.requirements.base' IS NULL;

-- What only the new rules make true is no news, so their topics are watched anew from the last
-- check that left nothing of the pull request over.
CREATE TEMP TABLE left_over AS
SELECT a.id AS account_id, key AS node_id,
       coalesce(value ->> '$.listed_at', a.first_checked_at) AS seen_until
FROM accounts AS a, json_each(a.leftovers, '$.details')
UNION ALL
SELECT a.id, key, coalesce(value ->> '$.listed_at', a.first_checked_at)
FROM accounts AS a, json_each(a.leftovers, '$.runs');

UPDATE pull_requests AS p
SET memory = json_patch(memory, json_object(
    'watched_since', json_object('checks', s.seen_until, 'ready', s.seen_until),
    'known', json_object(
        'checks', json_object('is_current', NULL), 'ready', json_object('is_current', NULL)
    )
))
FROM (
    SELECT p.id, coalesce(
        (SELECT min(seen_until) FROM left_over AS l
         WHERE l.account_id = p.account_id AND l.node_id = p.node_id),
        iif(p.is_unresolved, p.facts ->> '$.last_fetch.at', NULL),
        a.checked_at
    ) AS seen_until
    FROM pull_requests AS p JOIN accounts AS a ON a.id = p.account_id
    WHERE p.is_watched AND p.your_role = 'author'
) AS s
WHERE s.id = p.id;
DROP TABLE left_over;

-- An old server may have the merge state now that it is asked for its preview.
UPDATE accounts
SET watched_since = json_replace(watched_since, '$.reviews', checked_at),
    gaps = json_remove(gaps, '$.found_at');

-- A withdrawn request now says whose it was. A blank `detail` stands for anyone's.
UPDATE events SET act = '{"review_request_removed":null}', detail = ''
WHERE act = '"review_request_removed"';

DROP INDEX events_of_reviewing;
CREATE INDEX events_of_reviewing ON events (pull_id, at, is_review, actor, detail, type, role)
WHERE (is_review AND role = 'other_person') OR (type IS NULL AND detail IS NOT NULL)
   OR type IN ('review_requested', 'ready_for_review', 'converted_to_draft', 'closed', 'reopened');

-- A clock runs only while the pull request is open and no draft.
UPDATE pull_requests SET first_response_at = NULL, response_seconds = NULL
WHERE first_response_at > finished_at;

WITH switches AS MATERIALIZED (
    SELECT pull_id, type, unixepoch(at) AS start, row_number() OVER in_order AS place,
           coalesce(lead(unixepoch(at)) OVER in_order, 1 << 48) AS end
    FROM events
    WHERE type IN ('ready_for_review', 'converted_to_draft', 'closed', 'reopened')
      AND pull_id IN (SELECT pull_id FROM events WHERE type = 'reopened')
    WINDOW in_order AS (PARTITION BY pull_id ORDER BY at, rowid)
), pauses AS (
    SELECT pull_id, start, end FROM switches AS s
    WHERE 'closed' = (
        SELECT type FROM switches WHERE pull_id = s.pull_id AND place <= s.place
          AND type IN ('closed', 'reopened') ORDER BY place DESC
    ) OR 'converted_to_draft' = (
        SELECT type FROM switches WHERE pull_id = s.pull_id AND place <= s.place
          AND type NOT IN ('closed', 'reopened') ORDER BY place DESC
    )
)
UPDATE pull_requests AS p
SET (paused_seconds, response_seconds) = (
    SELECT sum(max(0, min(end, unixepoch(finished_at)) - max(start, unixepoch(ready_at)))),
           unixepoch(first_response_at) - unixepoch(ready_at) - sum(
               max(0, min(end, unixepoch(first_response_at)) - max(start, unixepoch(ready_at)))
           )
    FROM pauses WHERE pull_id = p.id
)
WHERE id IN (SELECT pull_id FROM pauses);

-- Both are JSON: the stretch of time whose reviews have all been fetched, and how the lists were
-- last read while something in them was hidden.
ALTER TABLE accounts ADD COLUMN reviews_covered TEXT NOT NULL DEFAULT 'null';
ALTER TABLE accounts ADD COLUMN skim TEXT NOT NULL DEFAULT 'null';

-- Both are JSON too: the latest day's asking about releases and reverts, and what it has found.
ALTER TABLE accounts ADD COLUMN asking TEXT NOT NULL DEFAULT 'null';
ALTER TABLE pull_requests ADD COLUMN aftermath TEXT NOT NULL DEFAULT '{}';

-- The reviews that you submitted on other people's pull requests, less mere replies.
CREATE TABLE given_reviews (
    pull_id INTEGER NOT NULL REFERENCES pull_requests,
    node_id TEXT NOT NULL,
    at      TEXT NOT NULL,
    stance  TEXT NOT NULL,
    PRIMARY KEY (pull_id, node_id)
) STRICT;

CREATE INDEX given_reviews_by_time ON given_reviews (at);

CREATE VIEW your_reviews_in_timelines AS
SELECT pull_id, node_id, at,
       iif(json_extract(act, '$.reviewed.is_dismissed'), 'dismissed', type) AS stance
FROM events
WHERE is_review AND role = 'you' AND json_extract(act, '$.reviewed.is_reply') IS NOT 1;

INSERT INTO given_reviews SELECT * FROM your_reviews_in_timelines
WHERE pull_id IN (SELECT id FROM pull_requests WHERE your_role <> 'author');

-- None of this can be fetched again, so each row is whole in itself, for recovery to salvage.
CREATE TABLE follows (
    account_id    INTEGER NOT NULL REFERENCES accounts,
    node_id       TEXT NOT NULL,
    repository_id INTEGER NOT NULL REFERENCES repositories,
    number        INTEGER NOT NULL,
    title         TEXT NOT NULL,
    author        TEXT,
    opened_at     TEXT NOT NULL,
    note          TEXT,
    followed_at   TEXT NOT NULL,
    -- The end of the log and the pull request's state, both as of `followed_at`.
    after_delta   INTEGER NOT NULL,
    state         TEXT NOT NULL,
    has_landed    INTEGER NOT NULL,
    PRIMARY KEY (account_id, node_id)
) STRICT;

-- How much news awaits the reader `cli`, so that a prompt need not count the log.
CREATE TABLE unseen (
    repository_id INTEGER NOT NULL,
    kind          TEXT NOT NULL,
    your_role     TEXT NOT NULL,
    deltas        INTEGER NOT NULL,
    PRIMARY KEY (repository_id, kind, your_role)
) STRICT, WITHOUT ROWID;

CREATE VIEW unseen_deltas AS
SELECT * FROM deltas
WHERE source = 'check' AND id > coalesce((SELECT place FROM readers WHERE name = 'cli'), 0);

INSERT INTO unseen SELECT repository_id, kind, your_role, count(*) FROM unseen_deltas GROUP BY 1, 2, 3;

CREATE TRIGGER unseen_grows AFTER INSERT ON deltas
BEGIN
    INSERT INTO unseen SELECT repository_id, kind, your_role, 1 FROM unseen_deltas WHERE id = NEW.id
    ON CONFLICT DO UPDATE SET deltas = deltas + 1;
END;

CREATE TRIGGER unseen_shrinks AFTER UPDATE OF place ON readers
WHEN NEW.name = 'cli' AND NEW.place <> OLD.place
BEGIN
    DELETE FROM unseen;
    INSERT INTO unseen
    SELECT repository_id, kind, your_role, count(*) FROM unseen_deltas GROUP BY 1, 2, 3;
END;

-- The backup has the older format, so the next check makes another.
UPDATE housekeeping SET backed_up_at = NULL;

-- Each of your own pull requests as its latest change of state has it.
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
WHERE d.your_role = 'author' AND d.kind IN ('new', 'reopened', 'merged', 'closed') AND NOT EXISTS (
    SELECT 1 FROM deltas AS later
    WHERE later.account_id = d.account_id AND later.node_id = d.node_id AND later.id > d.id
      AND later.kind IN ('new', 'reopened', 'merged', 'closed')
);

-- The columns that name a pull request, for the views below.
CREATE VIEW named_pull_requests AS
SELECT p.*, r.repo || '#' || p.number AS pr, r.repo, r.url || '/pull/' || p.number AS url,
       iif(p.state = 'closed' AND p.has_landed, 'landed', p.state) AS shown_state,
       json_extract(p.aftermath, '$.release.tag') AS released_in,
       json_extract(p.aftermath, '$.revert.number') AS revert_number, r.host, a.login
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id;

-- Every figure and view that is about your own pull requests reads this view.
CREATE VIEW own_pull_requests AS SELECT * FROM named_pull_requests WHERE your_role = 'author';

CREATE VIEW history AS
SELECT d.id, d.occurred_at, d.noticed_at, d.kind,
       r.repo || '#' || d.number AS pr, r.repo, d.number, d.title,
       r.url || iif(d.anchor LIKE '/%', '', '/pull/' || d.number) || coalesce(d.anchor, '') AS url,
       d.actor, d.detail, d.source, r.host, a.login, d.your_role AS role
FROM deltas AS d
JOIN named_repositories AS r ON r.id = d.repository_id
JOIN accounts AS a ON a.id = d.account_id;

CREATE VIEW open_prs AS
SELECT pr, repo, number, title, url, is_draft, opened_at, last_activity_at, host, login, turn, ci,
       waiting_for, since, reasons,
       coalesce(json_extract(verdict_details, '$.reviewers'), '[]') AS reviewers
FROM own_pull_requests
WHERE is_watched AND state = 'open' AND NOT is_unresolved;

CREATE VIEW open_reviews AS
SELECT pr, repo, number, title, url, author, turn, reasons, since, host, login
FROM named_pull_requests
WHERE is_watched AND NOT is_unresolved AND json_extract(verdict_details, '$.review.is_listed');

CREATE VIEW followed_prs AS
SELECT p.pr, p.repo, p.number, p.title, p.url, p.author,
       iif(p.is_unresolved, 'unresolved', p.shown_state) AS state, f.note, f.followed_at,
       p.released_in, p.repo || '#' || p.revert_number AS reverted_by, p.host, p.login
FROM follows AS f JOIN named_pull_requests AS p USING (account_id, node_id);

CREATE VIEW reviews_given AS
SELECT p.pr, p.repo, p.number, p.title, p.url, p.author, g.at, g.stance AS state, p.host, p.login
FROM given_reviews AS g JOIN named_pull_requests AS p ON p.id = g.pull_id
WHERE p.your_role <> 'author';

CREATE VIEW prs AS
SELECT pr, repo, number, title, url, shown_state AS state, opened_at, ready_at, first_response_at,
       first_approval_at, finished_at, additions, deletions, totals IS NOT NULL AS has_details,
       host, login, released_in, repo || '#' || revert_number AS reverted_by
FROM own_pull_requests;

CREATE VIEW timeline AS
SELECT p.pr, p.repo, p.number, e.at, e.type, e.actor,
       e.role = 'bot' OR e.actor LIKE '%[bot]' AS is_bot, e.detail,
       p.url || coalesce(e.anchor, '') AS url, p.host, p.login
FROM events AS e JOIN own_pull_requests AS p ON p.id = e.pull_id
WHERE e.type IS NOT NULL;

CREATE VIEW check_failures AS
SELECT p.pr, p.repo, p.number, f.commit_oid, f.name, f.url, f.failed_at, f.passed_on_rerun,
       p.host, p.login
FROM failed_checks AS f JOIN own_pull_requests AS p ON p.id = f.pull_id;

PRAGMA writable_schema = OFF;
