-- The queries of the Nexmark benchmark (Tucker, Tufte, Papadimos and Maier, and its later additions), written from their
-- descriptions. Each INSERT reads `bid` or `auction` through a view, to which the test adds a filter.

-- q0: pass through.
INSERT INTO results SELECT JSON_ARRAY(auction, bidder, price) FROM bid;

-- q1: convert the currency.
INSERT INTO results SELECT JSON_ARRAY(auction, bidder, 0.908 * price) FROM bid;

-- q2: bids on some auctions.
INSERT INTO results SELECT JSON_ARRAY(auction, price) FROM bid WHERE MOD(auction, 3) = 0;

-- q3: who sells in some states?
INSERT INTO results SELECT JSON_ARRAY(p.name, p.city, a.id) FROM auction a JOIN person p ON a.seller = p.id
WHERE a.category = 1 AND p.region IN ('OR', 'ID', 'CA');

-- q4: the mean winning price in each category.
INSERT INTO changes SELECT JSON_ARRAY(category, AVG(best)) FROM (
  SELECT a.category, MAX(b.price) AS best FROM auction a JOIN bid b ON a.id = b.auction
  WHERE b.ms BETWEEN a.ms AND a.expires GROUP BY a.id, a.category) GROUP BY category;

-- q5: the auctions with the most bids in a sliding window.
INSERT INTO results WITH counts AS (
  SELECT auction, window_start, window_end, COUNT(*) AS n
  FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY auction, window_start, window_end)
SELECT JSON_ARRAY(c.auction, c.n) FROM counts c
JOIN (SELECT window_start, window_end, MAX(n) AS most FROM counts GROUP BY window_start, window_end) m
ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.n >= m.most;

-- q6: each seller's mean price over the last ten closed auctions.
INSERT INTO changes SELECT JSON_ARRAY(seller, AVG(best)) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY seller ORDER BY expires DESC) AS place FROM (
    SELECT a.id, a.seller, a.expires, MAX(b.price) AS best FROM auction a JOIN bid b ON a.id = b.auction
    WHERE b.ms BETWEEN a.ms AND a.expires GROUP BY a.id, a.seller, a.expires))
WHERE place <= 10 GROUP BY seller;

-- q7: the highest bids of each period.
INSERT INTO results SELECT JSON_ARRAY(b.auction, b.price) FROM bid b JOIN (
  SELECT MAX(price) AS most, window_time AS until FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY window_start, window_end, window_time) m
ON b.price = m.most AND b.ts BETWEEN m.until - INTERVAL '9.999' SECOND AND m.until;

-- q8: new people who open an auction in the same period.
INSERT INTO results SELECT JSON_ARRAY(p.id, p.name) FROM (
  SELECT id, name, window_start, window_end FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY id, name, window_start, window_end) p JOIN (
  SELECT seller, window_start, window_end FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY seller, window_start, window_end) a
ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;

-- q9: the winning bid of each auction.
INSERT INTO changes SELECT JSON_ARRAY(id, bidder, price) FROM (
  SELECT a.id, b.bidder, b.price, ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ms) AS place
  FROM auction a JOIN bid b ON a.id = b.auction WHERE b.ms BETWEEN a.ms AND a.expires) WHERE place = 1;

-- q10: log to partitioned files.
INSERT INTO files SELECT auction, price, DATE_FORMAT(ts, 'yyyy-MM-dd') FROM bid;

-- q11: each bidder's sessions.
INSERT INTO results SELECT JSON_ARRAY(bidder, COUNT(*)) FROM bid GROUP BY bidder, SESSION(ts, INTERVAL '10' SECOND);

-- q12: each bidder's bids in windows of processing time. It goes by the clock.
INSERT INTO results SELECT JSON_ARRAY(bidder, COUNT(*))
FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(arrival), INTERVAL '1' SECOND)) GROUP BY bidder, window_start, window_end;

-- q13: join with a side input.
INSERT INTO results SELECT JSON_ARRAY(b.auction, s.label) FROM bid b
JOIN side FOR SYSTEM_TIME AS OF b.arrival AS s ON MOD(b.auction, 2) = s.id;

-- q14: computation, with a user's function.
INSERT INTO results SELECT JSON_ARRAY(auction, CASE WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'day' ELSE 'night' END, shout(channel))
FROM bid WHERE 0.908 * price > 10;

-- q15: distinct bidders and auctions by day and price range.
INSERT INTO changes SELECT JSON_ARRAY(DATE_FORMAT(ts, 'yyyy-MM-dd'), COUNT(*), COUNT(*) FILTER (WHERE price < 50),
  COUNT(DISTINCT bidder), COUNT(DISTINCT bidder) FILTER (WHERE price >= 50), COUNT(DISTINCT auction))
FROM bid GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q16: the same by channel.
INSERT INTO changes SELECT JSON_ARRAY(channel, MAX(DATE_FORMAT(ts, 'HH:mm')), COUNT(*), COUNT(DISTINCT bidder),
  COUNT(DISTINCT auction) FILTER (WHERE price >= 50))
FROM bid GROUP BY channel, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q17: each auction's statistics by day.
INSERT INTO changes SELECT JSON_ARRAY(auction, COUNT(*), COUNT(*) FILTER (WHERE price < 50), MIN(price), MAX(price), AVG(price), SUM(price))
FROM bid GROUP BY auction, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q18: each bidder's last bid on each auction.
INSERT INTO changes SELECT JSON_ARRAY(auction, bidder, price) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place FROM bid) WHERE place = 1;

-- q19: the ten highest bids of each auction.
INSERT INTO changes SELECT JSON_ARRAY(auction, price, place) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) AS place FROM bid) WHERE place <= 10;

-- q20: bids with their auctions.
INSERT INTO results SELECT JSON_ARRAY(b.bidder, b.price, a.seller) FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 1;

-- q21: the channel's id.
INSERT INTO results SELECT JSON_ARRAY(auction, CASE WHEN LOWER(channel) = 'web' THEN '0' ELSE REGEXP_EXTRACT(url, 'channel=([0-9]+)', 1) END) FROM bid;

-- q22: the directories of the URL.
INSERT INTO results SELECT JSON_ARRAY(auction, SPLIT_INDEX(url, '/', 1), SPLIT_INDEX(url, '/', 2)) FROM bid;
