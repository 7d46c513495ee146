-- Adds `:count` merged pull requests over the ten years up to `:now`, in 200 repositories.
WITH RECURSIVE
counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < :count),
spread(n, at) AS (SELECT n, :now - (:count - n) * 315360000 / :count FROM counter),
timed(n, opened, answered, merged) AS (
    SELECT n, strftime('%FT%TZ', at - 1000000, 'unixepoch'),
              strftime('%FT%TZ', at - 900000, 'unixepoch'),
              strftime('%FT%TZ', at - n * 7919 % 800000, 'unixepoch')
    FROM spread
)
INSERT INTO pull_requests (account_id, node_id, repository_id, number, title, state, opened_at,
                     updated_at, finished_at, outcome, outcome_at, ready_at, first_response_at,
                     response_seconds, additions, deletions, totals)
SELECT 1, printf('PR_kwDO%010d', n), n % 200 + 1, n + 1000,
       'Retry uploads after a connection reset, part ' || n, 'merged', opened, merged, merged,
       'merged', merged, opened, answered, 100000, n % 300, n % 70,
       (SELECT totals FROM pull_requests WHERE totals IS NOT NULL)
FROM timed;

-- Each has 50 events: a request for a review, five reviews, and comments.
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 49)
INSERT INTO events (pull_id, node_id, at, type, actor, role, detail, is_review, is_gone,
                    is_judged, act)
SELECT id, printf('IC_kwDO%08d%02d', id, n), iif(n = 0, opened_at, first_response_at),
       iif(n = 0, 'review_requested', 'commented'), iif(n = 0, 'mona', 'reviewer-' || (id % 40)),
       iif(n = 0, 'you', 'other_person'), iif(n = 0, 'reviewer-' || (id % 40), NULL),
       n % 10 = 1, 0, 1, (SELECT act FROM events WHERE type = 'commented')
FROM pull_requests CROSS JOIN counter WHERE number >= 1000;

-- A tenth have a check that failed.
INSERT INTO failed_checks (pull_id, commit_oid, name, failed_at, passed_on_rerun)
SELECT id, printf('%040x', id), 'test', opened_at, id % 20 = 0 FROM pull_requests WHERE id % 10 = 0;
