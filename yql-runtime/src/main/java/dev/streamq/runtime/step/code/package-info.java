/** Generates Java for the filters and projections of a query. */
@NullMarked
package dev.streamq.runtime.step.code;

import org.jspecify.annotations.NullMarked;
