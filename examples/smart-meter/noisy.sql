-- For policy-noisy.yaml or policy-both.yaml: how many half hours of low, middling and high use all
-- homes had in a day. Each day costs the whole budget. Its noise does not grow with their number.
CREATE STREAM NoisyUse WITH (EPSILON = 1) AS
SELECT HISTOGRAM(kwh BUCKETS (0, 0.25, 0.5, 20)) AS half_hours
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 DAY, GRACE PERIOD 5 SECONDS)
EMIT FINAL;
