-- For policy-noisy.yaml: how many restful and active hours all users had. Each day costs the whole budget.
CREATE STREAM NoisyCalories WITH (EPSILON = 1) AS
SELECT HISTOGRAM(calories BUCKETS (0, 100, 1000)) AS hours
FROM Fitbit
WINDOW TUMBLING (SIZE 1 DAY);
