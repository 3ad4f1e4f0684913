package dev.streamq.runtime.format;

import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.util.function.IntPredicate;

/**
 * What a read wants of a message that has a schema of its own.
 *
 * @param used which members of a Struct must be built
 */
public record Wanted(Type type, IntPredicate used, TimeSpelling times) {}
