-- For policy-resting.yaml, which allows only the readings taken at rest.
CREATE STREAM RestingHeartRate AS
SELECT ageGroup, AVG(heartrate) FILTER (WHERE resting) AS mean
FROM MedicalSensor
WINDOW TUMBLING (SIZE 1 HOUR)
GROUP BY ageGroup;
