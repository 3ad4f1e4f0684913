package dev.streamq.yql.function;

import dev.streamq.yql.plan.Expression;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function of the library.
 *
 * @param check type-checks a call; null for a function that only the compiler calls
 * @param curried whether it is called as {@code f(settings)(value)}; {@code check} then gets the
 *     arguments of both calls
 * @param pure whether its value follows from its arguments alone
 * @param aliases its other names
 * @param signature its parameters and result, for the manual; null if they depend on the call
 */
public record Builtin(
    String name,
    @Nullable Function<CallSite, Expression> check,
    Function<Operands, Evaluator> binder,
    boolean curried,
    boolean pure,
    List<String> aliases,
    @Nullable String signature) {}
