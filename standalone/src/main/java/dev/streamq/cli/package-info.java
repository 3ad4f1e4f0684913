/** The {@code streamq} command. */
@NullMarked
package dev.streamq.cli;

import org.jspecify.annotations.NullMarked;
