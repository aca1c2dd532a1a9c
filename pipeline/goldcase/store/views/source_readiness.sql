SELECT
    source,
    lane,
    count(*) AS cases,
    count(*) FILTER (status = 'gate') AS gate,
    count(*) FILTER (status = 'shadow') AS shadow,
    count(*) FILTER (status = 'blocked') AS blocked,
    -- How many of the scorer-ready cases are not evidence about real traffic.
    count(*) FILTER (status <> 'blocked' AND starts_with(provenance, 'synthetic')) AS synthetic
FROM readiness
JOIN lanes USING (lane)
GROUP BY source, lane, position
ORDER BY source, position
