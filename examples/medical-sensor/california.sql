-- Figure 4 of the Zeph paper.
CREATE STREAM HeartRateCalifornia (heartrate) AS
SELECT AVG(heartrate)
WINDOW TUMBLING (SIZE 1 HOUR)
FROM MedicalSensor BETWEEN 1 AND 1000
WHERE region = California AND age >= 60
