-- For policy-zones.yaml: each wearer's readings in four zones, under a pseudonym.
CREATE STREAM HeartRateZones AS
SELECT PSEUDONYM(STREAM_ID) AS wearer,
       HISTOGRAM(heartrate BUCKETS (30, 60, 100, 140, 230)) AS zones
FROM MedicalSensor
WINDOW TUMBLING (SIZE 1 DAY)
GROUP BY STREAM_ID;
