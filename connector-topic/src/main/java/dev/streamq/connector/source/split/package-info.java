/** The source's checkpoint state. Its byte layouts are stored formats. */
@NullMarked
package dev.streamq.connector.source.split;

import org.jspecify.annotations.NullMarked;
