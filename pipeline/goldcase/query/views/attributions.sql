-- Each attributed event, with the latest cause strictly before it in its scope, if one is in reach.
WITH effects AS (
    SELECT events.*, list_max(lookback_minutes) * 60 AS reach
    FROM events JOIN event_settings USING (source)
    WHERE in_window AND list_contains(attributed_kinds, kind)
),
causes AS (
    SELECT events.* FROM events JOIN event_settings USING (source)
    WHERE list_contains(cause_kinds, kind)
    -- Of several at one instant, the last that was logged.
    QUALIFY row_number() OVER (
        PARTITION BY source, scope, created_at ORDER BY file DESC, row DESC
    ) = 1
),
hits AS (
    SELECT
        effects.source,
        effects.file,
        effects.row,
        causes.event_id AS cause_id,
        causes.kind AS cause_kind,
        causes.subject AS cause_subject,
        (epoch_us(effects.created_at) - epoch_us(causes.created_at)) / 1e6 AS gap_seconds,
        causes.in_window AS cause_in_window
    FROM effects
    ASOF JOIN causes
        ON effects.source = causes.source
        AND effects.scope = causes.scope
        AND effects.created_at > causes.created_at
    WHERE gap_seconds <= reach
)
SELECT source, event_id, kind, created_at, scope, subject, hits.* EXCLUDE (source, file, row)
FROM effects
LEFT JOIN hits USING (source, file, row)
ORDER BY source, created_at, file, row
