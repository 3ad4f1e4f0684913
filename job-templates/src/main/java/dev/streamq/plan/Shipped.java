package dev.streamq.plan;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;

/** A part of a plan on its way to a task. It travels as JSON, since plans are not Serializable. */
public record Shipped<T>(String json, Class<T> type) implements Serializable {
  public static <T> Shipped<T> of(T part, Class<T> type) {
    return new Shipped<>(StoredJson.write(requireNonNull(part)), type);
  }

  public T get() {
    return StoredJson.read(json, type, "a part of the plan");
  }
}
