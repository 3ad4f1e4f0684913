/** Talks to a schema registry, and reads and writes the messages that name a schema in it. */
@NullMarked
package dev.streamq.runtime.format.registry;

import org.jspecify.annotations.NullMarked;
