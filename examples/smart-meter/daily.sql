-- Each day's use: of all homes in zeph replay, and of one home in zeph history.
SELECT SUM(kwh) AS total, COUNT(kwh) AS n
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 DAY);
