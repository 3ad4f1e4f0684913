package dev.streamq.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** JSON as text and as trees. */
public final class JsonText {
  public static final int MAX_DEPTH = 1000;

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

  private static final ObjectMapper TREES =
      new ObjectMapper(FACTORY).enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonText() {}

  public static JsonParser parser(byte[] text) throws IOException {
    return FACTORY.createParser(text);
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
    try {
      JsonNode tree = TREES.readTree(text);
      if (tree.isMissingNode()) {
        throw new BadValueException("The text is empty, and so not JSON");
      }
      return tree;
    } catch (IOException e) {
      throw invalid(e);
    }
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
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      writeCanonical(tree, out);
    } catch (IOException e) {
      throw invalid(e);
    }
    return bytes.toByteArray();
  }

  private static void writeCanonical(JsonNode tree, JsonGenerator out) throws IOException {
    if (tree.isObject()) {
      List<Map.Entry<String, JsonNode>> members = new ArrayList<>(tree.properties());
      members.sort(Map.Entry.comparingByKey(JsonText::compareKeys));
      out.writeStartObject();
      for (Map.Entry<String, JsonNode> member : members) {
        out.writeFieldName(member.getKey());
        writeCanonical(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (tree.isArray()) {
      out.writeStartArray();
      for (JsonNode item : tree) {
        writeCanonical(item, out);
      }
      out.writeEndArray();
    } else if (tree.isTextual()) {
      out.writeString(tree.textValue());
    } else if (tree.isFloatingPointNumber()) {
      out.writeNumber(number(tree.doubleValue()));
    } else {
      out.writeRawValue(tree.asText());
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
