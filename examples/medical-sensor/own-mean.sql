-- For policy-shifted.yaml and policy-perturbed.yaml, whose tokens distort each wearer's sum.
CREATE STREAM OwnHeartRate AS
SELECT STREAM_ID AS wearer, AVG(heartrate) AS mean
FROM MedicalSensor
WINDOW TUMBLING (SIZE 1 HOUR)
GROUP BY STREAM_ID;
