/** Copies of queries with their state: backups, and the origins of STATE_FROM. */
@NullMarked
package dev.streamq.gateway.statement.backup;

import org.jspecify.annotations.NullMarked;
