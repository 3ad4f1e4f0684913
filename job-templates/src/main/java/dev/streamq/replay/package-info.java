/**
 * What a change does to a query's state, and how a new generation takes over from the one before.
 */
@NullMarked
package dev.streamq.replay;

import org.jspecify.annotations.NullMarked;
