/**
 * Event time across partitions: watermarks, idleness, and keeping a fast partition near a slow one.
 */
@NullMarked
package dev.streamq.connector.source.time;

import org.jspecify.annotations.NullMarked;
