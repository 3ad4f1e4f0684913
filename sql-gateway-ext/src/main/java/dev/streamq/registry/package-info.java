/** The SQL database of definitions and their history. */
@NullMarked
package dev.streamq.registry;

import org.jspecify.annotations.NullMarked;
