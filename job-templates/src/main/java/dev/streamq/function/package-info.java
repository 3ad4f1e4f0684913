/** YQL's functions and operators: for each, how a call is checked and how it is evaluated. */
@NullMarked
package dev.streamq.function;

import org.jspecify.annotations.NullMarked;
