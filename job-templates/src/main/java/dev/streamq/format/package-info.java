/** The formats of YQL's reads: from a message's bytes to the values of its rows. */
@NullMarked
package dev.streamq.format;

import org.jspecify.annotations.NullMarked;
