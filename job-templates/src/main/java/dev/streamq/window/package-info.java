/** The operator for hopping windows: its cache, its stored state and its aggregates. */
@NullMarked
package dev.streamq.window;

import org.jspecify.annotations.NullMarked;
