/** {@code 'connector' = 'topic'} for Flink SQL. */
@NullMarked
package dev.streamq.connector.table;

import org.jspecify.annotations.NullMarked;
