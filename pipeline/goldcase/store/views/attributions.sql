-- Each attributed event, with the latest cause strictly before it in its scope, if one is in reach.
WITH placed AS (
    -- A column that is merely named scope may be far wider than a conversation.
    SELECT events.*, CASE WHEN within_session THEN session ELSE '' END AS place
    FROM events JOIN event_settings USING (source)
),
effects AS (
    SELECT placed.*, list_max(lookback_minutes) * 60 AS reach
    FROM placed JOIN event_settings USING (source)
    WHERE in_window AND list_contains(attributed_kinds, kind)
),
causes AS (
    SELECT placed.* FROM placed JOIN event_settings USING (source)
    WHERE list_contains(cause_kinds, kind)
    -- Of several at one instant, the last that was logged.
    QUALIFY row_number() OVER (
        PARTITION BY source, scope, place, created_at ORDER BY file DESC, row DESC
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
        AND effects.place = causes.place
        AND effects.created_at > causes.created_at
    WHERE gap_seconds <= reach
)
SELECT source, event_id, kind, created_at, scope, subject, hits.* EXCLUDE (source, file, row)
FROM effects
LEFT JOIN hits USING (source, file, row)
ORDER BY source, created_at, file, row
