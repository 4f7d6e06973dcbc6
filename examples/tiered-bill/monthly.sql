-- Each home's bill for each month, in UTC.
CREATE STREAM MonthlyBill AS
SELECT STREAM_ID AS home, bill(kwh) AS bill
FROM TieredMeter
WINDOW TUMBLING (SIZE 1 MONTH)
GROUP BY STREAM_ID;
