-- The population's mean heart rate for each 5 m of altitude.
CREATE STREAM HeartRateByAltitude AS
SELECT AVG(heartRate BY altitude) AS rates
FROM Fitness
WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 5 SECONDS);
