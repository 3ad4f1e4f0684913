/** JSON messages, as producers really write them. */
@NullMarked
package dev.streamq.runtime.format.json;

import org.jspecify.annotations.NullMarked;
