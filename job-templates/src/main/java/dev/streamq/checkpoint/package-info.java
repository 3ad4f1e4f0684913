/** Finds, reads and tidies a query's checkpoints. */
@NullMarked
package dev.streamq.checkpoint;

import org.jspecify.annotations.NullMarked;
