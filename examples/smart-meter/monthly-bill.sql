-- For policy-both.yaml: each home's bill for each local month, at 14.228 pence a kWh.
-- It can run beside noisy.sql, and costs none of the budget.
CREATE STREAM MonthlyBill WITH (TIME_ZONE = 'Europe/London') AS
SELECT STREAM_ID AS home, SUM(kwh) AS total, ROUND(SUM(kwh) * 0.14228, 2) AS pounds
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 MONTH)
GROUP BY STREAM_ID;
