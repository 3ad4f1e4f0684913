/** Creates, lists, writes and reads topics directly, without a job. */
@NullMarked
package dev.streamq.topic;

import org.jspecify.annotations.NullMarked;
