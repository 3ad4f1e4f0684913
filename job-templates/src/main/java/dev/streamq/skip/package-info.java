/** What becomes of the messages and rows that a query cannot use. */
@NullMarked
package dev.streamq.skip;

import org.jspecify.annotations.NullMarked;
