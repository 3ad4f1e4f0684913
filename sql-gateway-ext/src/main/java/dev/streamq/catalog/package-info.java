/** Flink's default catalog, kept in the registry. */
@NullMarked
package dev.streamq.catalog;

import org.jspecify.annotations.NullMarked;
