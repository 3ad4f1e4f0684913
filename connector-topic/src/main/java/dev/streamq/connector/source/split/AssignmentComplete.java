package dev.streamq.connector.source.split;

import org.apache.flink.api.connector.source.SourceEvent;

/** Tells a reader that it has all its partitions for now, so that one with none may go idle. */
public record AssignmentComplete() implements SourceEvent {}
