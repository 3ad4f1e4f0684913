package dev.streamq.yql.function;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Type;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What running expressions need from the job or preview that runs them. */
public interface Environment {
  /** The value of {@code CurrentUtcTimestamp()}, in microseconds. */
  long startedAt();

  /** For {@code CurrentUtcTimestamp(x)}, which is read for each row. */
  InstantSource clock();

  /** Opens a catalog function for arguments of these types. It is closed with this environment. */
  ExternalFunction open(String className, List<Type> arguments);

  /** Runs the SELECT, or gives what it has found before. */
  @Nullable Object valueOf(Expression.Selected selected);

  /** A user's function, ready to be called. */
  @FunctionalInterface
  interface ExternalFunction {
    @Nullable Object call(@Nullable Object[] arguments);
  }
}
