package dev.streamq.skip;

import dev.streamq.connector.source.split.SkippedRange;
import org.jspecify.annotations.Nullable;

/**
 * A skipped range and its partition. For results of windows the topic is null, and the offsets mean
 * nothing.
 */
public record Skip(@Nullable String topic, int partition, SkippedRange range) {}
