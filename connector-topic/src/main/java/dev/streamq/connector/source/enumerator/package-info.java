/** Finds partitions and hands them to readers. */
@NullMarked
package dev.streamq.connector.source.enumerator;

import org.jspecify.annotations.NullMarked;
