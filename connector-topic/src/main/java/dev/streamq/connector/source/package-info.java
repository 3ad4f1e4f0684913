/** The source for the DataStream API. */
@NullMarked
package dev.streamq.connector.source;

import org.jspecify.annotations.NullMarked;
