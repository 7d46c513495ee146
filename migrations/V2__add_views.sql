-- The stable interface for SQL: `history`, `open_prs` and `finished_prs`. The tables may change
-- beneath them. The other two views only serve these.

CREATE VIEW named_repositories AS
SELECT id, host, url, CASE host WHEN 'github.com' THEN name ELSE host || '/' || name END AS repo
FROM repositories;

-- The merges and closes that no later change of state has overtaken.
CREATE VIEW final_outcomes AS
SELECT d.account_id, d.repository_id, d.number, d.title, d.kind, d.opened_at, d.occurred_at
FROM deltas AS d
WHERE d.kind IN ('merged', 'closed') AND NOT EXISTS (
    SELECT 1 FROM deltas AS later
    WHERE later.account_id = d.account_id AND later.node_id = d.node_id AND later.id > d.id
      AND later.kind IN ('new', 'reopened', 'merged', 'closed')
);

CREATE VIEW history AS
SELECT d.id, d.occurred_at, d.noticed_at, d.kind,
       r.repo || '#' || d.number AS pr, r.repo, d.number, d.title,
       r.url || '/pull/' || d.number || coalesce(d.anchor, '') AS url,
       d.actor, d.detail, d.source, r.host, a.login
FROM deltas AS d
JOIN named_repositories AS r ON r.id = d.repository_id
JOIN accounts AS a ON a.id = d.account_id;

CREATE VIEW open_prs AS
SELECT r.repo || '#' || p.number AS pr, r.repo, p.number, p.title,
       r.url || '/pull/' || p.number AS url,
       p.is_draft, p.opened_at, p.last_activity_at, r.host, a.login, p.turn, p.ci
FROM pull_requests AS p
JOIN named_repositories AS r ON r.id = p.repository_id
JOIN accounts AS a ON a.id = p.account_id
WHERE p.state = 'open' AND NOT p.is_unresolved;

CREATE VIEW finished_prs AS
SELECT r.repo || '#' || o.number AS pr, r.repo, o.number, o.title,
       r.url || '/pull/' || o.number AS url,
       o.kind AS outcome, o.opened_at, o.occurred_at AS finished_at,
       (strftime('%s', o.occurred_at) - strftime('%s', o.opened_at)) / 3600.0 AS hours_open,
       r.host, a.login
FROM final_outcomes AS o
JOIN named_repositories AS r ON r.id = o.repository_id
JOIN accounts AS a ON a.id = o.account_id;
