/** The bridge from YQL to catalog tables and functions, through Flink's connector interfaces. */
@NullMarked
package dev.streamq.table;

import org.jspecify.annotations.NullMarked;
