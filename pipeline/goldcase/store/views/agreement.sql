-- How far labellers agree, over the cases that two or more of them answered. Rulings are left out.
WITH answered AS (
    SELECT cases.source, case_id, lower(labeller) AS labeller, unnest(answers, recursive := true)
    FROM judgements
    JOIN cases USING (case_id)
    WHERE standing = 'counted' AND role = 'labeller'
),
rated AS (
    SELECT
        *,
        count(*) OVER (PARTITION BY case_id, field) AS raters,
        count(*) OVER (PARTITION BY case_id, field, value) AS alike
    FROM answered
    QUALIFY raters > 1
),
-- A ref means nothing outside its case. So an answer's `category` is its JSON with each of the
-- case's own refs blanked, and by chance the blanks are filled with any of that case's candidates.
refs AS (
    SELECT DISTINCT case_id, candidate_ref AS ref
    FROM candidates
    WHERE case_id IN (SELECT case_id FROM rated)
),
tokens AS (
    SELECT case_id, field, value, unnest(parts) AS token, unnest(range(len(parts))) AS place
    FROM (
        SELECT DISTINCT
            case_id,
            field,
            value,
            regexp_extract_all(value, '"(?:[^"\\]|\\.)*"|[^"\[\]{},:]+|.') AS parts
        FROM rated
        WHERE field IN (
            'gold_target', 'expected.used', 'expected.corrected', 'expected.direct',
            'expected.related', 'expected.writes'
        )
    )
),
blanked AS (
    SELECT
        tokens.case_id,
        field,
        value,
        string_agg(CASE WHEN ref IS NULL THEN token ELSE '?' END, '' ORDER BY place) AS category,
        count(DISTINCT ref) AS named
    FROM tokens
    LEFT JOIN refs
        ON refs.case_id = tokens.case_id
        AND replace(replace(ref, '\', '\\'), '"', '\"') = regexp_replace(token, '^"|"$', '', 'g')
    GROUP BY tokens.case_id, field, value
),
offered AS (
    SELECT
        blanked.*,
        -- One over the ways to pick `named` of the `choices`. Order counts only in `used`.
        exp(
            lgamma(choices - named + 1) - lgamma(choices + 1)
            + CASE WHEN field = 'expected.used' THEN 0 ELSE lgamma(named + 1) END
        ) AS same_pick
    FROM blanked
    JOIN (SELECT case_id, count(*) AS choices FROM refs GROUP BY case_id) USING (case_id)
),
categorised AS (
    SELECT
        rated.*,
        coalesce(category, value) AS category,
        coalesce(same_pick, 1) AS same_pick,
        -- Cases without candidates offer other answers, so they have margins of their own.
        category IS NOT NULL AS has_choices
    FROM rated
    LEFT JOIN offered USING (case_id, field, value)
),
margins AS (
    SELECT
        *,
        count(*) OVER (PARTITION BY source, field, has_choices) AS in_margin,
        count(*) OVER (PARTITION BY source, field, has_choices, category) AS in_category,
        count(*) OVER (PARTITION BY source, field, has_choices, category, labeller) AS own
    FROM categorised
),
chances AS (
    SELECT
        *,
        -- Cohen (1960): the chance that the other labeller, by their own margins, says the same.
        same_pick * (in_category - own) / (in_margin / 2) AS by_other_labeller,
        -- Krippendorff (2011), nominal: the chance that any other rating is the same.
        same_pick * (in_category - 1) / (in_margin - 1) AS by_any_rating
    FROM margins
),
totals AS (
    SELECT
        source,
        field,
        count(DISTINCT case_id) AS items,
        count(DISTINCT labeller) AS labellers,
        count(DISTINCT case_id) FILTER (alike = raters) / items AS percent,
        avg(by_other_labeller ORDER BY by_other_labeller) AS chance,
        sum((raters - alike) / (raters - 1) ORDER BY raters, alike) AS observed,
        sum(1 - by_any_rating ORDER BY by_any_rating) AS expected
    FROM chances
    GROUP BY source, field
)
SELECT
    source,
    field,
    items,
    labellers,
    percent,
    CASE WHEN labellers = 2 THEN (percent - chance) / nullif(1 - chance, 0) END AS kappa,
    1 - observed / nullif(expected, 0) AS alpha
FROM totals
ORDER BY source, field
