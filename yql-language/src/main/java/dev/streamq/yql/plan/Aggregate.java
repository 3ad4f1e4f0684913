package dev.streamq.yql.plan;

import dev.streamq.yql.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of a window.
 *
 * @param input for those that take two values, a tuple of both. Those of Bools take a tuple of one,
 *     so that they see NULL
 * @param limit the most items of a result that is a list; 0 for no limit, or no list
 * @param setting a constant: the fractions of a PERCENTILE, or the size of another sketch
 */
public record Aggregate(
    Aggregate.Method method,
    Expression input,
    boolean distinct,
    long limit,
    Type type,
    @Nullable Expression setting) {
  public Aggregate(
      Aggregate.Method method, Expression input, boolean distinct, long limit, Type type) {
    this(method, input, distinct, limit, type, null);
  }

  public Aggregate withInput(Expression other) {
    return new Aggregate(method, other, distinct, limit, type, setting);
  }

  /** Plans store these names. */
  public enum Method {
    COUNT,
    COUNT_IF,
    SUM,
    AVG,
    MIN,
    MAX,
    SOME,
    MIN_BY,
    MAX_BY,
    AGGREGATE_LIST,
    VARIANCE,
    VARIANCE_POPULATION,
    STDDEV,
    STDDEV_POPULATION,
    BOOL_AND,
    BOOL_OR,
    BOOL_XOR,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    TOP,
    BOTTOM,
    TOP_BY,
    BOTTOM_BY,
    CORRELATION,
    COVARIANCE,
    COVARIANCE_POPULATION,
    PERCENTILE,
    HLL,
    TOPFREQ
  }
}
