/** Carries out StreamQ's statements. */
@NullMarked
package dev.streamq.statement;

import org.jspecify.annotations.NullMarked;
