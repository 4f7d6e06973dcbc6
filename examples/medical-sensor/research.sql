-- For policy-research.yaml: heart rate for each bucket of altitude, and against its variability.
CREATE STREAM HeartResearch AS
SELECT AVG(heartrate BY altitude) AS by_altitude,
       REGR_SLOPE(hrv, heartrate) AS slope, CORR(hrv, heartrate) AS correlation
FROM MedicalSensor
WINDOW TUMBLING (SIZE 1 HOUR);
