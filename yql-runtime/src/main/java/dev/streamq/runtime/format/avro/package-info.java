/** Avro's schemas and values. */
@NullMarked
package dev.streamq.runtime.format.avro;

import org.jspecify.annotations.NullMarked;
