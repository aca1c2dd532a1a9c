SELECT
    lane,
    split,
    count(DISTINCT family_id) AS families,
    count(*) AS cases,
    count(*) FILTER (status = 'gate') AS gate,
    count(*) FILTER (status = 'shadow') AS shadow,
    count(*) FILTER (status = 'blocked') AS blocked
FROM readiness
JOIN cases USING (case_id)
JOIN lanes USING (lane)
GROUP BY lane, split, position
ORDER BY position, split
