package dev.streamq.yql.function;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call as written, from which a function makes a typed expression or an error. */
public final class CallSite {
  /** An argument. The function decides whether to read it as a value, a type or a lambda. */
  public interface Argument {
    /** Given with AS. */
    @Nullable String name();

    SourcePosition position();

    Expression value();

    Type type();

    /** The call that it is written as, if that is a call of {@code function}. */
    Optional<CallSite> asCall(String function);

    Expression.Lambda lambda(List<Type> parameters);

    /** The result of calling it, as a function, with these values. */
    Expression call(List<Expression> values);
  }

  private final String function;
  private final List<Argument> arguments;
  private final SourcePosition position;

  public CallSite(String function, List<Argument> arguments, SourcePosition position) {
    this.function = function;
    this.arguments = arguments;
    this.position = position;
  }

  public String function() {
    return function;
  }

  public SourcePosition position() {
    return position;
  }

  public int count() {
    return arguments.size();
  }

  public Argument argument(int index) {
    return arguments.get(index);
  }

  /** Requires from {@code least} to {@code most} arguments, none of them named. */
  public CallSite expect(int least, int most) {
    for (int i = 0; i < count(); i++) {
      if (argument(i).name() != null) {
        throw refuse(i, function + " has no argument named " + argument(i).name() + ".");
      }
    }
    requireCount(count(), least, most);
    return this;
  }

  public void requireCount(int given, int least, int most) {
    if (given < least || given > most) {
      String range = most == Integer.MAX_VALUE ? " or more" : " to " + most;
      throw refuse(
          function
              + " takes "
              + least
              + (least == most ? "" : range)
              + (most == 1 ? " argument" : " arguments")
              + ", not "
              + given
              + ".");
    }
  }

  public Expression value(int index) {
    return argument(index).value();
  }

  public List<Expression> values() {
    List<Expression> values = new ArrayList<>();
    for (Argument argument : arguments) {
      values.add(argument.value());
    }
    return values;
  }

  public Type typeOf(int index) {
    return value(index).type();
  }

  public Kind kind(int index) {
    return typeOf(index).kind();
  }

  /** The argument, implicitly converted to {@code wanted}. */
  public Expression as(int index, Type wanted) {
    return Coercions.implicit(value(index), wanted)
        .orElseThrow(
            () -> wrongType(index, wanted.kind().isInteger() ? "an integer" : wanted.toString()));
  }

  /** The argument, which must be NULL or satisfy {@code test}. */
  public Expression such(int index, Predicate<Type> test, String wanted) {
    if (kind(index) != Kind.NULL && !test.test(typeOf(index))) {
      throw wrongType(index, wanted);
    }
    return value(index);
  }

  /** The argument, which must be a List or a Dict as {@code kind} says. */
  public Expression container(int index, Kind kind) {
    if (kind(index) == Kind.NULL) {
      return new Expression.Constant(
          kind == Kind.LIST ? Type.list(Type.NULL) : Type.dict(Type.NULL, Type.NULL), null);
    }
    return such(index, type -> type.kind() == kind, "a " + kind.title());
  }

  public Expression list(int index) {
    return container(index, Kind.LIST);
  }

  /** The type of the items of a list. */
  public Type item(int index) {
    return list(index).type().item(0);
  }

  public Expression.Lambda lambda(int index, Type... parameters) {
    return argument(index).lambda(List.of(parameters));
  }

  /** The value of an argument that must be known when the query is created, and not NULL. */
  public Object constant(int index, Type wanted) {
    Expression value = as(index, wanted);
    Object known =
        Evaluators.isConstant(value)
            ? checked(index, () -> Optional.ofNullable(Evaluators.constant(value))).orElse(null)
            : null;
    if (known == null) {
      throw refuse(index, function + " needs a constant here, and not NULL.");
    }
    return known;
  }

  public String constantText(int index) {
    return Texts.string((byte[]) constant(index, Type.STRING));
  }

  /** Runs a check of an argument's value, and reports its failure at that argument. */
  public <T> T checked(int index, Supplier<T> check) {
    try {
      return check.get();
    } catch (BadValueException e) {
      throw refuse(index, e.getMessage() + ".");
    }
  }

  /** The values, converted to the one type that holds them all. */
  public Coercions.Unified unify(List<Expression> values) {
    return Coercions.unify(values)
        .orElseThrow(
            () ->
                refuse(
                    function
                        + " needs values of one type, and has "
                        + values.stream()
                            .map(value -> value.type().toString())
                            .distinct()
                            .limit(4)
                            .collect(joining(" and "))
                        + ". Convert with CAST."));
  }

  public Type ordered(Type type) {
    if (!type.isOrdered()) {
      throw refuse(function + " cannot compare values of type " + type + ". CAST them to String.");
    }
    return type;
  }

  public Expression call(Type result, Expression... operands) {
    return call(result, List.of(operands));
  }

  public Expression call(Type result, List<Expression> operands) {
    return new Expression.Call(function, List.copyOf(operands), result);
  }

  StreamQException wrongType(int index, String wanted) {
    String remedy =
        function.equals("NOT")
            ? "NOT binds tighter than comparisons in YQL: write NOT (a = b)."
            : "Convert it with CAST.";
    return refuse(
        index, function + " needs " + wanted + " here, not " + typeOf(index) + ". " + remedy);
  }

  public StreamQException refuse(int index, String message) {
    return StreamQException.invalid(argument(index).position(), message);
  }

  public StreamQException refuse(String message) {
    return StreamQException.invalid(position, message);
  }
}
