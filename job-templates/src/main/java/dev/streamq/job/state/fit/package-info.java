/** Finds which of a checkpoint's state a changed plan can take over as it is. */
@NullMarked
package dev.streamq.job.state.fit;

import org.jspecify.annotations.NullMarked;
