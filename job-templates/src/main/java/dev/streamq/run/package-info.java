/** The entry point for {@code flink run}: one query, and no registry. */
@NullMarked
package dev.streamq.run;

import org.jspecify.annotations.NullMarked;
