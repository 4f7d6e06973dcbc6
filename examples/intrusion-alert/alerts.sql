-- For each tap and minute, 1 if its trace holds the signature, and else 0.
CREATE STREAM Alerts AS
SELECT STREAM_ID AS tap, alert(trace) AS found
FROM NetworkTap
WINDOW TUMBLING (SIZE 1 MINUTE)
GROUP BY STREAM_ID;
