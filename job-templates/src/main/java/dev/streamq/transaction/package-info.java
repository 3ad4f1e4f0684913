/** Names, checks and settles the Kafka transactions of exactly-once queries. */
@NullMarked
package dev.streamq.transaction;

import org.jspecify.annotations.NullMarked;
