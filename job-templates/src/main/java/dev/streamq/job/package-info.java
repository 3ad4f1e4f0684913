/** Turns a body into a checked plan, and a stored plan into a Flink job. */
@NullMarked
package dev.streamq.job;

import org.jspecify.annotations.NullMarked;
