/** Finds the format and the columns of a topic from its messages. */
@NullMarked
package dev.streamq.runtime.format.guess;

import org.jspecify.annotations.NullMarked;
