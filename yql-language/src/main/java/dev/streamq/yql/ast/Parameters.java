package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import java.util.List;

/**
 * The parameters of a lambda, an action or a subquery.
 *
 * @param required how many of the first must be given; the others are then NULL
 */
public record Parameters(List<String> names, int required) {
  /** {@code owner} names, in an error, what has the parameters. */
  public void requireCount(int given, String owner, SourcePosition position) {
    if (given < required || given > names.size()) {
      throw StreamQException.invalid(
          position,
          owner
              + " is given "
              + given
              + " arguments, and takes "
              + (required < names.size() ? required + " to " : "")
              + names.size()
              + ".");
    }
  }
}
