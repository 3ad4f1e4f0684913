/** Lowers a YQL body to a stored plan. */
@NullMarked
package dev.streamq.yql;

import org.jspecify.annotations.NullMarked;
