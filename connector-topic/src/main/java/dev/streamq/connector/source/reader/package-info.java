/** Reads assigned partitions: a fetcher thread polls Kafka, the task's thread decodes and emits. */
@NullMarked
package dev.streamq.connector.source.reader;

import org.jspecify.annotations.NullMarked;
