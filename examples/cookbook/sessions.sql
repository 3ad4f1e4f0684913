-- Counts the page views of each session. A session ends after 30 minutes without a view.
CREATE TOPIC IF NOT EXISTS page_views;
CREATE TOPIC IF NOT EXISTS view_sessions;

CREATE TEMPORARY TABLE page_views (visitor STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'topic', 'topic' = 'page_views', 'format' = 'json');

CREATE TEMPORARY TABLE view_sessions (visitor STRING, began TIMESTAMP(3), pages BIGINT)
WITH ('connector' = 'topic', 'topic' = 'view_sessions', 'format' = 'json');

CREATE STREAMING QUERY sessions AS
INSERT INTO view_sessions
SELECT visitor, window_start, COUNT(*)
FROM TABLE(SESSION(TABLE page_views PARTITION BY visitor, DESCRIPTOR(ts), INTERVAL '30' MINUTE))
GROUP BY visitor, window_start, window_end;
