-- Only UseByAcorn asks the controllers. The others are derived from it, and spend nothing.
-- A group with too few homes is withheld, so the rows that would include it are partial.
CREATE STREAM UseByAcorn AS
SELECT acorn, SUM(kwh) AS total, AVG(kwh) AS mean, COUNT(kwh) AS n
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR)
GROUP BY acorn;

CREATE STREAM DailyUse AS
SELECT SUM(kwh) AS total
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 DAY);

CREATE STREAM HourlyUse AS
SELECT WINDOWSTART AS began, SUM(kwh) AS total
FROM SmartMeter
WINDOW TUMBLING (SIZE 1 HOUR);

-- Reads the rows of HourlyUse. The hour is its start, in milliseconds since 1970.
CREATE STREAM PeakHour AS
SELECT MAX_BY(began, total) AS peak_hour, MAX(total) AS peak
FROM HourlyUse
WINDOW TUMBLING (SIZE 1 DAY);

CREATE STREAM SlidingMean AS
SELECT AVG(kwh) AS mean
FROM SmartMeter
WINDOW HOPPING (SIZE 3 HOURS, ADVANCE BY 1 HOUR);
