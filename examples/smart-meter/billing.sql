-- For policy-billing.yaml: each home's own total for each local day.
CREATE STREAM DailyBill WITH (TIME_ZONE = 'Europe/London') AS
SELECT STREAM_ID AS home, tariff, SUM(kwh) AS total
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 DAY)
GROUP BY STREAM_ID;
