/** Protobuf's schemas and values. */
@NullMarked
package dev.streamq.runtime.format.protobuf;

import org.jspecify.annotations.NullMarked;
