-- For policy-both.yaml: each home's bill for each local month, at 14.228 pence a kWh.
CREATE STREAM MonthlyBill WITH (TIME_ZONE = 'Europe/London') AS
SELECT STREAM_ID AS home, SUM(kwh) AS total, ROUND(SUM(kwh) * 0.14228, 2) AS pounds
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 MONTH)
GROUP BY STREAM_ID;

-- A day's 24 hours share its budget of 1. The noise does not grow with the number of homes,
-- and at this epsilon it takes tens of thousands to outweigh it.
CREATE STREAM NoisyHourlyUse WITH (EPSILON = 0.04) AS
SELECT SUM(kwh) AS total
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR);
