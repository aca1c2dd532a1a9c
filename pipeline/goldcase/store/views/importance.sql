-- A correction that names no subject counts against the subject that it is attributed to.
WITH counted AS (
    SELECT source, subject, session, kind FROM events WHERE in_window AND subject IS NOT NULL
    UNION ALL
    SELECT source, cause_subject, NULL, kind
    FROM attributions JOIN event_settings USING (source)
    WHERE subject IS NULL AND cause_subject IS NOT NULL AND list_contains(correction_kinds, kind)
),
inputs AS (
    SELECT
        source,
        subject,
        count(*) AS events,
        count(DISTINCT session) AS sessions,
        count(*) FILTER (list_contains(useful_kinds, kind)) AS useful,
        count(*) FILTER (list_contains(correction_kinds, kind)) AS corrections
    FROM counted JOIN event_settings USING (source)
    GROUP BY source, subject
)
SELECT
    inputs.*,
    least(1, greatest(0,
        base
        + positive_weight * (
            sessions_weight * least(1, sessions / sessions_cap)
            + useful_weight * least(1, useful / useful_cap)
        )
        - correction_weight * corrections / events
    )) AS importance
FROM inputs JOIN event_settings USING (source)
ORDER BY source, subject
