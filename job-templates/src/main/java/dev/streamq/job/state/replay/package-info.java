/** Works out what a replay must read, and where it must leave each operator. */
@NullMarked
package dev.streamq.job.state.replay;

import org.jspecify.annotations.NullMarked;
