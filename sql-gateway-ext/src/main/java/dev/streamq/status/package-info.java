/** What users are shown about a query: what is observed, not what was asked for. */
@NullMarked
package dev.streamq.status;

import org.jspecify.annotations.NullMarked;
