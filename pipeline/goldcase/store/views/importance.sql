-- From the events as they were recorded: an attribution adds nothing to a subject.
WITH inputs AS (
    SELECT
        source,
        subject,
        count(*) AS events,
        count(DISTINCT session) AS sessions,
        count(*) FILTER (list_contains(useful_kinds, kind)) AS useful,
        count(*) FILTER (list_contains(correction_kinds, kind)) AS corrections
    FROM events JOIN event_settings USING (source)
    WHERE in_window AND subject IS NOT NULL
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
