-- For policy-noisy.yaml. Each hour costs 2 of the 48 that an owner allows per day.
CREATE STREAM NoisyUse WITH (EPSILON = 2) AS
SELECT SUM(kwh) AS total
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 5 SECONDS)
EMIT FINAL;
