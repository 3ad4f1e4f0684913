package dev.streamq.yql.value.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** JSON as text and as trees. Numbers keep their digits both ways. */
public final class JsonText {
  public static final int MAX_DEPTH = 1000;

  /** A tree can take thirty times the bytes of its text, so its size is estimated as it grows. */
  private static final long MAX_TREE_BYTES = 128 << 20;

  private static final int VALUE_BYTES = 32;
  private static final int MEMBER_OR_STRING_BYTES = 48;
  private static final int CONTAINER_BYTES = 96;

  static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(2 * MAX_DEPTH).build())
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .rootValueSeparator((String) null)
          .build();

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private JsonText() {}

  public static JsonParser parser(byte[] text) throws IOException {
    return FACTORY.createParser(text);
  }

  /** It also takes a bare NaN or Infinity, as Python writes them. */
  public static JsonParser messageParser(byte[] text) throws IOException {
    return parser(text).enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature());
  }

  public static boolean isValid(byte[] text) {
    try (JsonParser parser = parser(text)) {
      if (parser.nextToken() == null) {
        return false;
      }
      parser.skipChildren();
      return parser.nextToken() == null && Texts.isUtf8(text);
    } catch (IOException e) {
      return false;
    }
  }

  public static JsonNode parse(byte[] text) {
    try (JsonParser in = parser(text)) {
      if (in.nextToken() == null) {
        throw new BadValueException("The text is empty, and so not JSON");
      }
      JsonNode tree = tree(in);
      if (in.nextToken() != null) {
        throw new BadValueException("This is not valid JSON: more text follows its value");
      }
      return tree;
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  /**
   * The value at whose first token the parser stands. Jackson's own trees keep the value of a
   * number, and not its text.
   */
  public static JsonNode tree(JsonParser in) throws IOException {
    return tree(in, new long[1]);
  }

  private static JsonNode tree(JsonParser in, long[] bytes) throws IOException {
    bytes[0] += weight(in);
    if (bytes[0] > MAX_TREE_BYTES) {
      throw new BadValueException(
          "The JSON has too many values. Taken apart, it would pass the limit of 128 MiB");
    }
    return switch (in.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = NODES.objectNode();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          in.nextToken();
          object.set(name, tree(in, bytes));
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          array.add(tree(in, bytes));
        }
        yield array;
      }
      case VALUE_STRING -> NODES.textNode(in.getText());
      case VALUE_NUMBER_INT ->
          in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? NODES.numberNode(in.getBigIntegerValue())
              : NODES.numberNode(in.getLongValue());
      case VALUE_NUMBER_FLOAT -> JsonNumbers.written(in.getText(), in.getDoubleValue());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(in.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  /** Without the characters, which take no more than they do in the text. */
  private static int weight(JsonParser in) throws IOException {
    JsonToken token = in.currentToken();
    return VALUE_BYTES
        + (in.currentName() == null ? 0 : MEMBER_OR_STRING_BYTES)
        + (token.isStructStart() ? CONTAINER_BYTES : 0)
        + (token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NUMBER_FLOAT
            ? MEMBER_OR_STRING_BYTES
            : 0);
  }

  /**
   * The text of the value at whose first token the parser stands, without spaces. It leaves the
   * parser at the last.
   */
  public static byte[] compact(JsonParser in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      int depth = 0;
      do {
        JsonToken token = in.currentToken();
        if (token.isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
        depth += (token.isStructStart() ? 1 : 0) - (token.isStructEnd() ? 1 : 0);
      } while (depth > 0 && in.nextToken() != null);
    }
    return bytes.toByteArray();
  }

  /** Says in the user's words why the parser gave up. */
  public static BadValueException invalid(IOException failure) {
    String reason =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : String.valueOf(failure.getMessage());
    if (failure instanceof StreamConstraintsException && reason.contains("nesting")) {
      return new BadValueException("The JSON is nested deeper than the limit of " + MAX_DEPTH);
    }
    return new BadValueException(
        "This is not valid JSON: "
            + reason.replaceFirst(
                "(?s)(: enable `|, from `| \\(start marker| \\(for \\w+ starting| \\(not recognized as).*",
                ""));
  }

  /** Without spaces, and with keys in the order of their bytes. */
  public static byte[] canonical(JsonNode tree) {
    return text(tree, JsonNode::asText, true);
  }

  /** Without spaces, and with keys in their own order. A bare NaN or Infinity gets quotes. */
  public static byte[] asWritten(JsonNode tree) {
    return text(
        tree,
        node ->
            node.isDouble() && !Character.isDigit(node.asText().charAt(node.asText().length() - 1))
                ? '"' + node.asText() + '"'
                : node.asText(),
        false);
  }

  /** As {@link #canonical}, and equal numbers have equal texts. */
  public static byte[] asKey(JsonNode tree) {
    return text(tree, JsonNumbers::shortest, true);
  }

  /**
   * As {@link #asKey(JsonNode)}, for a canonical text. It is parsed only if it may hold a number
   * with a fraction or an exponent.
   */
  public static byte[] asKey(byte[] canonical) {
    for (int at = 1; at < canonical.length; at++) {
      if ((canonical[at] == '.' || (canonical[at] | ' ') == 'e')
          && Character.isDigit(canonical[at - 1])) {
        return asKey(parse(canonical));
      }
    }
    return canonical;
  }

  private static byte[] text(JsonNode tree, Function<JsonNode, String> spelling, boolean sorted) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      write(tree, spelling, sorted, out);
    } catch (IOException e) {
      throw invalid(e);
    }
    return bytes.toByteArray();
  }

  private static void write(
      JsonNode tree, Function<JsonNode, String> spelling, boolean sorted, JsonGenerator out)
      throws IOException {
    if (tree.isObject()) {
      List<Map.Entry<String, JsonNode>> members = new ArrayList<>(tree.properties());
      if (sorted) {
        members.sort(Map.Entry.comparingByKey(JsonText::compareKeys));
      }
      out.writeStartObject();
      for (Map.Entry<String, JsonNode> member : members) {
        out.writeFieldName(member.getKey());
        write(member.getValue(), spelling, sorted, out);
      }
      out.writeEndObject();
    } else if (tree.isArray()) {
      out.writeStartArray();
      for (JsonNode item : tree) {
        write(item, spelling, sorted, out);
      }
      out.writeEndArray();
    } else if (tree.isTextual()) {
      out.writeString(tree.textValue());
    } else {
      out.writeRawValue(spelling.apply(tree));
    }
  }

  static String number(double value) {
    String text = Scalars.text(value, Kind.DOUBLE);
    if (!Double.isFinite(value)) {
      throw new BadValueException(
          "JSON has no way to write " + text + ". Replace it, as with NANVL");
    }
    return text;
  }

  static int compareKeys(String left, String right) {
    return Arrays.compareUnsigned(Texts.bytes(left), Texts.bytes(right));
  }
}
