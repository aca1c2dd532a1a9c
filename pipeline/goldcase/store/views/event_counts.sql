-- Starts from the calendar, so that a day on which a declared kind was silent shows as a zero.
WITH calendar AS (
    SELECT source, unnest(generate_series(first_day, last_day, INTERVAL 1 DAY))::DATE AS day
    FROM event_settings
),
expected AS (
    SELECT source, kind, day FROM event_kinds JOIN calendar USING (source)
    WHERE status <> 'undeclared'
),
seen AS (
    SELECT source, kind, day, count(*) AS events FROM events WHERE in_window GROUP BY ALL
)
SELECT source, kind, day, coalesce(events, 0) AS events
FROM expected
FULL JOIN seen USING (source, kind, day)
ORDER BY ALL
