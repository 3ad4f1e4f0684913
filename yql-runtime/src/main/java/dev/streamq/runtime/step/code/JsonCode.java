package dev.streamq.runtime.step.code;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonBytes;
import dev.streamq.yql.value.json.JsonWriter;
import java.util.List;

/** Writes the code that makes JSON of a value, as {@link JsonWriter} would. */
final class JsonCode {
  private final JavaMethod method;
  private final JsonBytes bytes = new JsonBytes();
  private final String out;

  private JsonCode(JavaMethod method) {
    this.method = method;
    this.out = method.constant(JsonBytes.class, bytes);
  }

  static JavaValue of(JavaValue value, JavaMethod method) {
    JsonCode code = new JsonCode(method);
    method.line(code.out + ".clear();");
    code.write(value);
    return new JavaValue(
        Type.JSON, "false", method.variable(Object.class, "small(" + code.out + ".copy())"));
  }

  private void write(JavaValue value) {
    Kind kind = value.kind();
    if (kind == Kind.STRUCT && value.members() != null) {
      struct(value.type().names(), value.members());
    } else if (kind.isInteger() && kind != Kind.UINT64) {
      unlessNull(value, out + ".number(" + value.code() + ");");
    } else if (kind.isString() && value.slot() != null) {
      unlessNull(value, value.slot().call("write", out) + ";");
    } else {
      String writer = method.constant(JsonWriter.class, new JsonWriter(value.type(), false, bytes));
      method.line(writer + ".append(" + value.boxed() + ");");
    }
  }

  private void unlessNull(JavaValue value, String statement) {
    method.line("if (" + value.isNull() + ") " + out + ".putNull(); else " + statement);
  }

  private void struct(List<String> names, List<JavaValue> members) {
    if (members.isEmpty()) {
      method.line(out + ".put('{');");
    }
    for (int i = 0; i < members.size(); i++) {
      bytes.clear();
      bytes.put(i == 0 ? '{' : ',');
      bytes.string(Texts.bytes(names.get(i)));
      bytes.put(':');
      method.line(out + ".raw(" + method.constant(byte[].class, bytes.copy()) + ");");
      write(members.get(i));
    }
    method.line(out + ".put('}');");
  }
}
