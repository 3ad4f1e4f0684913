package dev.streamq.gateway.query;

import org.jspecify.annotations.Nullable;

/**
 * What has gone wrong with a query.
 *
 * @param restarts counts the failures and lost jobs since CREATE
 * @param failures counts those in a row, for the back-off
 * @param retryAt when the next job may start, in epoch milliseconds
 * @param badRecord the record that {@code lastError} is about
 * @param possibleLoss says which output may have been lost
 * @param wentBack says why the query last gave up its newest checkpoint
 */
public record Trouble(
    @Nullable Halt halt,
    int restarts,
    int failures,
    long retryAt,
    @Nullable String lastError,
    @Nullable String badRecord,
    @Nullable String possibleLoss,
    @Nullable String wentBack) {
  static final Trouble NONE = new Trouble(null, 0, 0, 0, null, null, null, null);
}
