/** Topics on the heap, on which {@code streamq test} runs queries. */
@NullMarked
package dev.streamq.connector.memory;

import org.jspecify.annotations.NullMarked;
