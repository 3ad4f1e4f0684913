/** The Flink cluster, as far as StreamQ needs to see and steer it. */
@NullMarked
package dev.streamq.cluster;

import org.jspecify.annotations.NullMarked;
