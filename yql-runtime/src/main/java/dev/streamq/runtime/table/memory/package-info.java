/** Tables on the heap, which stand in for those of databases in {@code streamq test}. */
@NullMarked
package dev.streamq.runtime.table.memory;

import org.jspecify.annotations.NullMarked;
