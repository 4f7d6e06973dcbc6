-- An hour in which the sensor was not worn fails the function's check, and is withheld.
CREATE STREAM Stress AS
SELECT STREAM_ID AS subject,
  stress(conductance, meeting, 'minutes') AS minutes,
  stress(conductance, meeting, 'mean') AS mean
FROM Wristband
WINDOW TUMBLING (SIZE 1 HOUR)
GROUP BY STREAM_ID;
