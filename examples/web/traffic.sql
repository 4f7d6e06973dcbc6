-- Page views, flows, the click map and totals, all with noise.
CREATE STREAM Traffic WITH (EPSILON = 1) AS
SELECT HISTOGRAM(page) AS page,
       HISTOGRAM(previousPage) AS previousPage,
       HISTOGRAM(clickCell) AS clickCell,
       HISTOGRAM(country) AS country,
       HISTOGRAM(hourOfDay) AS hourOfDay,
       HISTOGRAM(searchTopic) AS searchTopic,
       SUM(timeOnPage) AS timeOnPage,
       SUM(scrollDepth) AS scrollDepth,
       SUM(clicks) AS clicks,
       SUM(loadMillis) AS loadMillis,
       SUM(serverMillis) AS serverMillis,
       SUM(renderMillis) AS renderMillis,
       SUM(downloads) AS downloads,
       SUM(outlinks) AS outlinks,
       SUM(searches) AS searches,
       SUM(videoSeconds) AS videoSeconds,
       SUM(formFields) AS formFields,
       SUM(cartItems) AS cartItems,
       SUM(orderValue) AS orderValue,
       SUM(screenWidth) AS screenWidth,
       SUM(errors) AS errors,
       SUM(visitNumber) AS visitNumber,
       SUM(bounced) AS bounced,
       SUM(returning) AS returning
FROM WebVisit
WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 5 SECONDS);
