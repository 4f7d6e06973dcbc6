-- Under policy-two-server.yaml the window must be the policy's own.
CREATE STREAM HourlyCalories AS
SELECT SUM(calories) AS total, COUNT(calories) AS n, AVG(calories) AS mean
FROM Fitbit
WINDOW TUMBLING (SIZE 1 HOUR);
