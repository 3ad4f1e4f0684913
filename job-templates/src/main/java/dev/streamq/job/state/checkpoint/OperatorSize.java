package dev.streamq.job.state.checkpoint;

/** How much one operator has in a snapshot. {@code uid} is empty if it has none. */
public record OperatorSize(String name, String uid, long bytes) {}
