/**
 * Wraps the operators that Flink's planner makes, so that their bad and late rows reach the ledger.
 */
@NullMarked
package dev.streamq.runtime.guard;

import org.jspecify.annotations.NullMarked;
