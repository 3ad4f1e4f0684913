/** Between Kafka's messages and a stream's elements. */
@NullMarked
package dev.streamq.connector.format;

import org.jspecify.annotations.NullMarked;
