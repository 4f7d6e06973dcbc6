-- Each car's metres between its first and last position of each hour.
CREATE STREAM Driven AS
SELECT STREAM_ID AS car, distance(east, north) AS metres
FROM CarPosition
WINDOW TUMBLING (SIZE 1 HOUR)
GROUP BY STREAM_ID;
