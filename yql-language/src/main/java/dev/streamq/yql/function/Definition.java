package dev.streamq.yql.function;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes one function to the {@link Library}. */
public final class Definition {
  public static final int MANY = Integer.MAX_VALUE;

  private final List<String> names;
  private final BiConsumer<String, Builtin> library;
  private final List<Type> parameters = new ArrayList<>();
  private final List<String> optionNames = new ArrayList<>();
  private @Nullable Function<CallSite, Expression> check;
  private @Nullable String signature;
  private boolean curried;
  private boolean pure = true;

  /** Plans store the first of the {@code names}. */
  Definition(List<String> names, BiConsumer<String, Builtin> library) {
    this.names = names;
    this.library = library;
  }

  /** Required parameters. The result is NULL if any of their values is. */
  public Definition takes(Type... types) {
    parameters.addAll(List.of(types));
    return this;
  }

  /** A required parameter that {@link #arguments} leaves as it is, for the caller to check. */
  public Definition takesAny() {
    return takes(Type.NULL);
  }

  /** A parameter that may be left out, or given as {@code value AS name}. */
  public Definition option(String name, Type type) {
    optionNames.add(name);
    return takes(type);
  }

  public Definition curried() {
    curried = true;
    return this;
  }

  public Definition impure() {
    pure = false;
    return this;
  }

  /** Ends the definition of a function whose types are fixed. */
  public void returns(Type result, Operands.Body body) {
    typed(result).binds(operands -> operands.strictIn(required(), body));
  }

  /**
   * As the other {@code returns}, but the result is {@code ifNull} if a required argument is NULL.
   */
  public void returns(Type result, Object ifNull, Operands.Body body) {
    typed(result).binds(operands -> orElse(operands.strictIn(required(), body), ifNull));
  }

  public static Evaluator orElse(Evaluator evaluator, Object ifNull) {
    return row -> requireNonNullElse(evaluator.eval(row), ifNull);
  }

  /** Checks calls against the parameters given so far. */
  Definition typed(Type result) {
    signature =
        IntStream.range(0, parameters.size())
            .mapToObj(
                i ->
                    i < required()
                        ? parameters.get(i).toString()
                        : "[" + optionNames.get(i - required()) + ": " + parameters.get(i) + "]")
            .collect(joining(", ", "(", ") -> " + result));
    return checks(site -> site.call(result, arguments(site)));
  }

  public Definition checks(Function<CallSite, Expression> how) {
    check = how;
    return this;
  }

  /** Ends the definition of a function whose calls become other expressions. */
  public void expands(Function<CallSite, Expression> how) {
    checks(how)
        .binds(
            operands -> {
              throw new IllegalStateException(names.get(0) + " is never stored.");
            });
  }

  public void binds(Function<Operands, Evaluator> binder) {
    Builtin function =
        new Builtin(
            names.get(0), check, binder, curried, pure, names.subList(1, names.size()), signature);
    names.forEach(name -> library.accept(name, function));
  }

  private int required() {
    return parameters.size() - optionNames.size();
  }

  /** The call's arguments, converted to the parameters. */
  public List<Expression> arguments(CallSite site) {
    int positional = 0;
    while (positional < site.count() && site.argument(positional).name() == null) {
      positional++;
    }
    site.requireCount(positional, required(), parameters.size());
    List<Expression> arguments = new ArrayList<>();
    for (int i = 0; i < parameters.size(); i++) {
      Type type = parameters.get(i);
      if (type.equals(Type.NULL)) {
        arguments.add(site.value(i));
      } else {
        arguments.add(i < positional ? site.as(i, type) : new Expression.Constant(type, null));
      }
    }
    for (int i = positional; i < site.count(); i++) {
      int option = optionNames.indexOf(site.argument(i).name());
      if (option < 0) {
        throw site.refuse(
            i,
            optionNames.isEmpty()
                ? names.get(0) + " has no named arguments. Remove the AS."
                : "The named arguments of "
                    + names.get(0)
                    + " are "
                    + String.join(", ", optionNames)
                    + ".");
      }
      arguments.set(required() + option, site.as(i, parameters.get(required() + option)));
    }
    return arguments;
  }
}
