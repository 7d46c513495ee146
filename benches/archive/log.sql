-- Adds `:count` deltas over the ten years up to `:now`, five to a pull request, in 200 repositories.
-- Each happened up to three days before it was noticed, so the order of time is not that of the ids.
WITH RECURSIVE
counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < :count),
spread(n, at) AS (SELECT n, :now - (:count - n) * 315360000 / :count FROM counter),
timed(n, noticed, occurred) AS (
    SELECT n, strftime('%FT%TZ', at, 'unixepoch'),
              strftime('%FT%TZ', at - n * 7919 % 259200, 'unixepoch')
    FROM spread
)
INSERT INTO deltas (account_id, node_id, repository_id, number, title, opened_at, updated_at,
                    kind, source, occurred_at, noticed_at, actor, detail, cause_id, anchor)
SELECT 1, printf('PR_kwDO%010d', n / 5), n / 5 % 200 + 1, n / 5 + 1000,
       'Retry uploads after a connection reset, part ' || (n / 5), occurred, occurred,
       '["new", "commented", "ci_failed", "approved", "merged"]' ->> (n % 5),
       'check', occurred, noticed, iif(n % 5 IN (0, 2), NULL, 'carol'),
       iif(n % 5 = 2, 'lint, test', NULL), iif(n % 5 IN (1, 3), 'IC_kwDO' || n, NULL),
       iif(n % 5 IN (1, 3), '#issuecomment-' || n, NULL)
FROM timed;

UPDATE readers SET place = (SELECT max(id) FROM deltas);
UPDATE accounts SET covered_since = '2000-01-01T00:00:00Z';
