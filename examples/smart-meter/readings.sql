-- For policy-public.yaml: every single reading.
CREATE STREAM OpenReadings AS
SELECT STREAM_ID AS home, kwh
FROM SmartMeter;
