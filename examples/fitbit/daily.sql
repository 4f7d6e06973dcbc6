-- Calories per hour over each day. The last three are as precise as the schema's buckets of 25.
CREATE STREAM DailyCalories AS
SELECT COUNT(*) AS hours, AVG(calories) AS mean, STDDEV_SAMP(calories) AS deviation,
       MEDIAN(calories) AS median, PERCENTILE(calories, 0.95) AS p95, MAX(calories) AS peak
FROM Fitbit
WINDOW TUMBLING (SIZE 1 DAY);
