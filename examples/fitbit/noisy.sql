-- For policy-noisy.yaml. Each day costs 8, which the sum and the count behind the mean share.
CREATE STREAM NoisyCalories WITH (EPSILON = 8) AS
SELECT AVG(calories) AS mean
FROM Fitbit
WINDOW TUMBLING (SIZE 1 DAY);
