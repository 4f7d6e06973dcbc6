-- Each home's bill for each UTC day. A day with a missing reading is withheld.
CREATE STREAM DailyBill AS
SELECT STREAM_ID AS home, bill(kwh) AS bill
FROM SealedMeter
WINDOW TUMBLING (SIZE 1 DAY)
GROUP BY STREAM_ID;
