-- A case's status in a lane is the worst severity among its reasons; with none, it gates.
WITH placed AS (
    SELECT case_id, source, provenance, unnest(lanes) AS lane FROM cases
),
found AS (
    SELECT
        case_id,
        lane,
        min(severity) AS status,  -- 'blocked' sorts before 'shadow'
        list(reason ORDER BY severity, reason) AS reasons
    FROM case_reasons
    GROUP BY case_id, lane
)
SELECT
    case_id,
    source,
    lane,
    coalesce(status, 'gate') AS status,
    coalesce(reasons, []) AS reasons,
    provenance
FROM placed
JOIN lanes USING (lane)
LEFT JOIN found USING (case_id, lane)
ORDER BY position, source, case_id
