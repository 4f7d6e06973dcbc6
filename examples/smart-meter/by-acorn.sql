-- Each demographic group needs enough homes of its own, or its rows are withheld.
CREATE STREAM UseByAcorn AS
SELECT acorn, SUM(kwh) AS total, AVG(kwh) AS mean, COUNT(kwh) AS n
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 5 SECONDS)
GROUP BY acorn
EMIT FINAL;
