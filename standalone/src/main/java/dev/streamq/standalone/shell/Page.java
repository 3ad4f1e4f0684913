package dev.streamq.standalone.shell;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a result. The rows of a Flink SELECT have their kind of change, such as {@code +I},
 * in a first column {@code op}.
 */
public record Page(List<String> columns, List<List<JsonNode>> rows) {
  /**
   * The gateway sends a DECIMAL without its trailing zeros, so that 120 comes as {@code 1.2E+2}.
   */
  static JsonNode cell(JsonNode value, JsonNode type) {
    return value.isNumber() && type.path("type").asText().equals("DECIMAL")
        ? new PlainDecimal(value.decimalValue().setScale(type.path("scale").asInt()))
        : value;
  }

  private static final class PlainDecimal extends DecimalNode {
    private static final long serialVersionUID = 1L;

    PlainDecimal(BigDecimal value) {
      super(value);
    }

    @Override
    public String asText() {
      return decimalValue().toPlainString();
    }
  }

  /** A value as plain text; null for NULL. */
  public static @Nullable String text(JsonNode value) {
    if (value.isNull()) {
      return null;
    }
    return value.isValueNode() ? value.asText() : value.toString();
  }
}
