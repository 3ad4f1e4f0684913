/** Who may use the gateway. */
@NullMarked
package dev.streamq.access;

import org.jspecify.annotations.NullMarked;
