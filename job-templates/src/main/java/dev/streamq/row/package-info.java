/** The rows that flow between a YQL job's operators. */
@NullMarked
package dev.streamq.row;

import org.jspecify.annotations.NullMarked;
