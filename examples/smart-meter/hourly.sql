-- The use of all homes together, hour by hour.
CREATE STREAM HourlyUse AS
SELECT SUM(kwh) AS total, AVG(kwh) AS mean, COUNT(kwh) AS n, VAR_POP(kwh) AS spread
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 5 SECONDS)
EMIT FINAL;
