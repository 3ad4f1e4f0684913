/** The sink for the DataStream API. */
@NullMarked
package dev.streamq.connector.sink;

import org.jspecify.annotations.NullMarked;
