/** Statements as they were written, before any name in them is looked up. */
@NullMarked
package dev.streamq.ast;

import org.jspecify.annotations.NullMarked;
