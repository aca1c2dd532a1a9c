-- Starts from `lanes`, so that a lane with no case shows as zeros instead of going missing.
SELECT
    lane,
    coalesce(sum(cases), 0)::BIGINT AS cases,
    coalesce(sum(gate), 0)::BIGINT AS gate,
    coalesce(sum(shadow), 0)::BIGINT AS shadow,
    coalesce(sum(blocked), 0)::BIGINT AS blocked,
    coalesce(sum(synthetic), 0)::BIGINT AS synthetic
FROM lanes
LEFT JOIN source_readiness USING (lane)
GROUP BY lane, position
ORDER BY position
