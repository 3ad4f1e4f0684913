CREATE TOPIC payments;
CREATE TOPIC large_payments;
CREATE TOPIC large_per_minute;
