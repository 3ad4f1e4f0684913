/** A broker, a Flink cluster and a gateway in one process, on the loopback address. */
@NullMarked
package dev.streamq.embedded;

import org.jspecify.annotations.NullMarked;
