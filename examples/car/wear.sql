-- Each car's own readings, at the precision of a bucket.
CREATE STREAM Wear AS
SELECT HISTOGRAM(vibration) AS vibration,
       HISTOGRAM(coolantTemperature) AS coolantTemperature,
       HISTOGRAM(oilPressure) AS oilPressure,
       HISTOGRAM(brakeTemperature) AS brakeTemperature
FROM Car
WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 5 SECONDS)
GROUP BY STREAM_ID;
