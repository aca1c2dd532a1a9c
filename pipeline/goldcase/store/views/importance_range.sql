WITH scores AS (
    SELECT
        source,
        count(*) AS subjects,
        min(importance) AS lowest,
        max(importance) AS highest,
        sum(sessions) AS sessions
    FROM importance
    GROUP BY source
),
seen AS (
    SELECT
        source,
        count(*) FILTER (subject IS NULL) AS without_subject,
        list(DISTINCT kind) FILTER (subject IS NOT NULL) AS kinds
    FROM events
    WHERE in_window
    GROUP BY source
)
SELECT
    source,
    coalesce(subjects, 0) AS subjects,
    coalesce(without_subject, 0) AS without_subject,
    lowest,
    highest,
    list_concat(
        CASE WHEN sessions > 0 THEN [] ELSE ['sessions'] END,
        [
            kind FOR kind IN list_concat(useful_kinds, correction_kinds)
            IF NOT list_contains(coalesce(kinds, []), kind)
        ]
    ) AS always_zero
FROM event_settings
LEFT JOIN scores USING (source)
LEFT JOIN seen USING (source)
ORDER BY source
