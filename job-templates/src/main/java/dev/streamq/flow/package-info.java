/** What the nodes of a YQL plan do with rows, in a job and in a preview alike. */
@NullMarked
package dev.streamq.flow;

import org.jspecify.annotations.NullMarked;
