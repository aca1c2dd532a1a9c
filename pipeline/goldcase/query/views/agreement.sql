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
margins AS (
    SELECT
        *,
        count(*) OVER (PARTITION BY source, field, value) AS with_value,
        count(*) OVER (PARTITION BY source, field, value, labeller) AS with_value_and_labeller
    FROM rated
),
totals AS (
    SELECT
        source,
        field,
        count(*) AS ratings,
        count(DISTINCT case_id) AS items,
        count(DISTINCT labeller) AS labellers,
        count(DISTINCT case_id) FILTER (alike = raters) / items AS percent,
        -- Cohen (1960): the chance that two labellers agree, each with their own margins.
        sum(with_value - with_value_and_labeller) / 2 / (items * items) AS chance,
        -- Krippendorff (2011), nominal: unlike pairs within a case, and among all the ratings.
        sum((raters - alike) / (raters - 1) ORDER BY raters, alike) AS observed,
        (ratings * ratings - sum(with_value)) / (ratings - 1) AS expected
    FROM margins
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
