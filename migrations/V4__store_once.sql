-- A pull request is stored once, and being watched is a property of it. The cut-offs that kept old
-- news out become watch times, and what each rule remembered becomes a last known value.
--
-- Tables and views must parse in SQLite 3.40.

-- Without this, a view of the user's own could keep a table from being renamed.
PRAGMA legacy_alter_table = ON;

DROP VIEW open_prs;
DROP VIEW prs;
DROP VIEW timeline;
DROP VIEW check_failures;

ALTER TABLE pull_requests RENAME TO snapshot;
ALTER TABLE archive RENAME TO pull_requests;

ALTER TABLE pull_requests ADD COLUMN is_draft INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pull_requests ADD COLUMN is_watched INTEGER NOT NULL DEFAULT 0;
-- This is `author` or `reviewer`.
ALTER TABLE pull_requests ADD COLUMN your_role TEXT NOT NULL DEFAULT 'author';
-- The branch, unless it is in a fork.
ALTER TABLE pull_requests ADD COLUMN own_branch TEXT;
-- The time as a draft between `ready_at` and the merge or close.
ALTER TABLE pull_requests ADD COLUMN draft_seconds INTEGER;
-- The rest is null unless the pull request is watched.
ALTER TABLE pull_requests ADD COLUMN is_unresolved INTEGER;
ALTER TABLE pull_requests ADD COLUMN last_activity_at TEXT;
ALTER TABLE pull_requests ADD COLUMN ci TEXT;
ALTER TABLE pull_requests ADD COLUMN turn TEXT;
ALTER TABLE pull_requests ADD COLUMN waiting_for TEXT;
ALTER TABLE pull_requests ADD COLUMN since TEXT;
-- These four are JSON: why it is your move, the names behind the turn, what GitHub last said
-- besides the timeline, and what the gate remembers.
ALTER TABLE pull_requests ADD COLUMN reasons TEXT;
ALTER TABLE pull_requests ADD COLUMN verdict_details TEXT;
ALTER TABLE pull_requests ADD COLUMN facts TEXT;
ALTER TABLE pull_requests ADD COLUMN memory TEXT;

CREATE INDEX pull_requests_watched ON pull_requests (account_id, state) WHERE is_watched;

CREATE INDEX pull_requests_by_branch ON pull_requests (branch);
CREATE INDEX pull_requests_by_own_branch ON pull_requests (own_branch);

UPDATE pull_requests SET own_branch = branch
WHERE branch_repository = (SELECT name FROM repositories WHERE id = repository_id);

-- Time as a draft is no wait.
WITH spells AS (
    SELECT pull_id, unixepoch(at) AS start, coalesce((
        SELECT unixepoch(min(at)) FROM events AS later
        WHERE later.pull_id = e.pull_id AND later.type = 'ready_for_review' AND later.at >= e.at
    ), 1 << 48) AS end
    FROM events AS e WHERE type = 'converted_to_draft'
)
UPDATE pull_requests AS p
SET (draft_seconds, response_seconds) = (
    SELECT sum(max(0, min(end, unixepoch(finished_at)) - start)),
           max(0, response_seconds - sum(max(0, min(end, unixepoch(first_response_at)) - start)))
    FROM spells WHERE pull_id = p.id
)
WHERE id IN (SELECT pull_id FROM spells);

-- A sign of a landing is now kept beside the rest of a comment's class.
UPDATE events
SET act = replace(replace(act,
    '"gist":"names_landing"', '"gist":"prose","landing":"names_commit"'),
    '"gist":"says_merged"', '"gist":"prose","landing":"says_merged"')
WHERE act LIKE '%"gist":"names_landing"%' OR act LIKE '%"gist":"says_merged"%';

UPDATE pull_requests SET is_draft = 1 WHERE totals IS NOT NULL AND ready_at IS NULL;

INSERT OR IGNORE INTO pull_requests (account_id, node_id, repository_id, number, title, state,
                                     opened_at, updated_at)
SELECT account_id, node_id, repository_id, number, title, state, opened_at, updated_at
FROM snapshot;

-- `seen_until` is the last check that left nothing of the pull request over. The new queries and
-- rules bring up nothing from before it.
CREATE TEMP TABLE old AS
SELECT s.*, a.checked_at,
       coalesce(
           (SELECT min(coalesce(value ->> '$.listed_at', a.first_checked_at))
            FROM (SELECT key, value FROM json_each(a.leftovers, '$.details')
                  UNION ALL SELECT key, value FROM json_each(a.leftovers, '$.runs'))
            WHERE key = s.node_id),
           iif(s.is_unresolved, s.facts ->> '$.last_fetch.at', NULL),
           a.checked_at
       ) AS seen_until,
       (SELECT json_group_array(json(failure)) FROM (
            SELECT json_object('commit', key, 'names', json(value)) AS failure
            FROM json_each(s.memory, '$.ci.reported')
            UNION ALL
            SELECT json_object('commit', value ->> 0, 'names', json_array())
            FROM json_each(s.memory, '$.ci.logged')
       )) AS failures,
       s.memory ->> '$.conflict.has_conflict' AS has_conflict,
       s.memory ->> '$.unwatched_until' AS unwatched_until
FROM snapshot AS s JOIN accounts AS a ON a.id = s.account_id;

-- A null in a patch leaves its key out.
UPDATE pull_requests AS p
SET (repository_id, number, title, state, is_draft, updated_at, finished_at, is_watched,
     is_unresolved, last_activity_at, ci, turn, waiting_for, since, reasons, verdict_details)
  = (o.repository_id, o.number, o.title, o.state, o.is_draft, o.updated_at, o.finished_at, 1,
     o.is_unresolved, o.last_activity_at, o.ci, o.turn, o.waiting_for, o.since, o.reasons,
     o.grounds),
    facts = json_patch(o.facts, json_object(
        'health', NULL,
        'merge_status', o.facts -> '$.health',
        'merge_box', NULL,
        'requirements', o.facts -> '$.merge_box',
        'head_change', o.memory -> '$.ci.head',
        'unread_push', o.memory -> '$.unread_push',
        'conflict_since',
            iif(o.has_conflict, coalesce(o.memory ->> '$.conflict.since', o.checked_at), NULL),
        'last_failed', o.memory -> '$.ci.last_failed',
        'first_update',
            coalesce(o.memory ->> '$.activity.inherited', o.memory ->> '$.activity.first_update'),
        'reopened_by', o.memory ->> '$.reopened_by'
    )),
    memory = json_patch('{}', json_object(
        'watched_since', json_object(
            'remarks', o.unwatched_until,
            'events', o.unwatched_until,
            'queue', o.unwatched_until,
            'checks', coalesce(o.memory ->> '$.ci.blind_until', o.seen_until),
            'ready', o.seen_until,
            'stale', o.memory ->> '$.activity.announced_at'
        ),
        'known', json_object(
            'checks', json_object(
                'holds', json(iif(o.failures = '[]', 'false', 'true')),
                'failures', json(o.failures)
            ),
            'conflict', json(iif(o.memory ->> '$.conflict.is_blind', NULL, json_object(
                'holds', json(iif(o.has_conflict, 'true', 'false')),
                'is_current', json('true')
            ))),
            'ready', json(iif(o.memory ->> '$.ready.was_ready', '{"holds": true}', NULL)),
            'stale', json_object(
                'is_current', json(iif(o.memory ->> '$.activity.announced_at' IS NULL, 'true', NULL)),
                'idle_since', o.memory ->> '$.activity.stale_spell'
            ),
            'archived', json_object(
                'holds', json(iif(o.facts ->> '$.is_archived', 'true', 'false')),
                'is_current', json(iif(o.facts ->> '$.head' IS NULL, NULL, 'true'))
            ),
            'unresolved', json_object(
                'holds', json(iif(o.is_unresolved, 'true', 'false')),
                'is_current', json('true')
            )
        )
    ))
FROM old AS o
WHERE o.account_id = p.account_id AND o.node_id = p.node_id;

-- The new queries see a fork's checks, workflows without jobs, and what is required. Without their
-- counts, the checks are read again.
UPDATE pull_requests SET facts = json_remove(facts, '$.checks.counts') WHERE is_watched;

-- An event that was judged before the archive held it gets a row, which the next fetch fills in.
INSERT INTO events (pull_id, node_id, at, actor, role, is_review, is_gone, is_judged, act)
SELECT p.id, judged.value, p.opened_at, 'ghost', 'other_person', 0, 1, 1, '"other"'
FROM old AS o
JOIN pull_requests AS p ON p.account_id = o.account_id AND p.node_id = o.node_id
JOIN json_each(o.memory, '$.judged') AS judged
WHERE true
ON CONFLICT DO UPDATE SET is_judged = 1;

DROP TABLE old;
DROP TABLE snapshot;

-- This is JSON: since when each topic is watched. One without a time begins at the last check.
ALTER TABLE accounts ADD COLUMN watched_since TEXT NOT NULL DEFAULT '{}';

UPDATE accounts AS a
SET watched_since = json_patch('{}', json_object(
    'state', t.base, 'remarks', t.base, 'checks', t.base, 'conflict', t.base, 'ready', t.base,
    'stale', t.base, 'archived', t.base, 'unresolved', t.base, 'events', t.events,
    'queue', iif(a.gaps LIKE '%queue_events%', NULL, t.events)
))
FROM (
    SELECT id, max(first_checked_at, coalesce(lost_until, '')) AS base,
           max(first_checked_at, coalesce(lost_until, ''), coalesce(upgraded_at, '')) AS events
    FROM accounts
) AS t
WHERE t.id = a.id;

ALTER TABLE accounts DROP COLUMN upgraded_at;
ALTER TABLE accounts DROP COLUMN lost_until;
ALTER TABLE housekeeping DROP COLUMN lost_deltas;
ALTER TABLE readers DROP COLUMN ran_at;

-- The backup has the older format, so the next check makes another.
UPDATE housekeeping SET backed_up_at = NULL;

CREATE VIEW open_prs AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       p.is_draft, p.opened_at, p.last_activity_at, r.host, a.login, p.turn, p.ci,
       p.waiting_for, p.since, p.reasons,
       coalesce(json_extract(p.verdict_details, '$.reviewers'), '[]') AS reviewers
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE p.is_watched AND p.state = 'open' AND NOT p.is_unresolved AND p.your_role = 'author';

CREATE VIEW open_reviews AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       json_extract(p.verdict_details, '$.review.author') AS author,
       p.turn, p.reasons, p.since, r.host, a.login
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE p.is_watched AND NOT p.is_unresolved AND json_extract(p.verdict_details, '$.review.is_listed');

CREATE VIEW prs AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       iif(p.state = 'closed' AND p.has_landed, 'landed', p.state) AS state,
       p.opened_at, p.ready_at, p.first_response_at, p.first_approval_at, p.finished_at,
       p.additions, p.deletions, p.totals IS NOT NULL AS has_details, r.host, a.login
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE p.your_role = 'author';

CREATE VIEW timeline AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, e.at, e.type, e.actor,
       e.role = 'bot' OR e.actor LIKE '%[bot]' AS is_bot, e.detail,
       r.url || '/pull/' || p.number || coalesce(e.anchor, '') AS url, r.host, a.login
FROM events AS e
JOIN pull_requests AS p ON p.id = e.pull_id
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE e.type IS NOT NULL AND p.your_role = 'author';

CREATE VIEW check_failures AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, f.commit_oid, f.name, f.url,
       f.failed_at, f.passed_on_rerun, r.host, a.login
FROM failed_checks AS f
JOIN pull_requests AS p ON p.id = f.pull_id
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id;

PRAGMA legacy_alter_table = OFF;


