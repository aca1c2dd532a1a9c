-- `sole_reason` counts the cases that would move up if just this one thing were fixed.
WITH weighed AS (
    SELECT
        *,
        severity = min(severity) OVER (PARTITION BY case_id, lane)
            AND count(*) OVER (PARTITION BY case_id, lane, severity) = 1 AS is_sole
    FROM case_reasons
)
SELECT lane, reason, severity, count(*) AS cases, count(*) FILTER (is_sole) AS sole_reason
FROM weighed
JOIN lanes USING (lane)
GROUP BY lane, reason, severity, position
ORDER BY severity, cases DESC, position, reason
