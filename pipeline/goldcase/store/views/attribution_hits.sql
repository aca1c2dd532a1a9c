WITH kinds AS (
    SELECT DISTINCT source, unnest(attributed_kinds) AS kind FROM event_settings
),
lookbacks AS (
    SELECT source, unnest(lookback_minutes) AS lookback_minutes FROM event_settings
)
SELECT
    source,
    kind,
    lookback_minutes,
    count(event_id) AS events,
    count(*) FILTER (gap_seconds <= lookback_minutes * 60) AS hits,
    count(*) FILTER (gap_seconds <= lookback_minutes * 60 AND NOT cause_in_window)
        AS hits_before_window,
    count(event_id) FILTER (scope IS NULL) AS without_scope
FROM kinds
JOIN lookbacks USING (source)
LEFT JOIN attributions USING (source, kind)
GROUP BY ALL
ORDER BY ALL
