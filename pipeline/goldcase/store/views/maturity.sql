SELECT source, maturity, count(*) AS cases
FROM cases
GROUP BY source, maturity
ORDER BY source, count(*) DESC, maturity
