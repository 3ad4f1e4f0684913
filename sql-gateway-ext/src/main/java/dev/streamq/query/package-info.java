/** What the registry knows about a query. It holds no offsets: those are in checkpoints alone. */
@NullMarked
package dev.streamq.query;

import org.jspecify.annotations.NullMarked;
