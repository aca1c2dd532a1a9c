-- The share of expected bundles that cannot be read, with its 95% Wilson score interval.
WITH counted AS (
    SELECT
        source,
        dimension,
        stratum,
        sum(bundles)::BIGINT AS expected,
        coalesce(sum(bundles) FILTER (bundle_status <> 'readable'), 0)::BIGINT AS unreadable,
        1.959963984540054::DOUBLE AS z
    FROM bundle_counts
    GROUP BY source, dimension, stratum
),
wilson AS (
    SELECT
        *,
        (unreadable + z * z / 2) / (expected + z * z) AS centre,
        z * sqrt(unreadable / expected * (expected - unreadable) + z * z / 4)
            / (expected + z * z) AS reach
    FROM counted
)
SELECT
    source,
    dimension,
    stratum,
    expected,
    unreadable,
    unreadable / expected AS rate,
    CASE WHEN unreadable = 0 THEN 0 ELSE centre - reach END AS ci_low,
    CASE WHEN unreadable = expected THEN 1 ELSE centre + reach END AS ci_high
FROM wilson
ORDER BY source, dimension <> 'all', dimension, stratum
