/** The text formats of catalog tables, read so that no value is changed on the way. */
@NullMarked
package dev.streamq.runtime.table.format;

import org.jspecify.annotations.NullMarked;
