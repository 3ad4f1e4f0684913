package dev.streamq.connector.source.split;

import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Tells the enumerator that a reader has emitted all that lies before its parking offsets, and its
 * last watermark.
 */
public record Parked() implements SourceEvent {}
