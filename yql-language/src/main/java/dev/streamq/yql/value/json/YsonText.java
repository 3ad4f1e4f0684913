package dev.streamq.yql.value.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.yql.value.CEscapes;
import dev.streamq.yql.value.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Yson's own text, such as <code>{a=1;b=[%true;#]}</code>, to and from JSON. It has no attributes
 * here.
 */
public final class YsonText {
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+(?:(?<quoted>\"(?:[^\"\\\\]++|\\\\.)*+\")|(?<word>[A-Za-z_][\\w.%-]*+)|(?<whole>[+-]?[0-9]{1,20})u?(?![\\w.])"
              + "|(?<real>[+-]?[0-9]++\\.?[0-9]*+(?:[eE][+-]?[0-9]++)?)|(?<sign>%true|%false|[#;={}\\[\\]]|\\z))",
          Pattern.DOTALL);

  private final Matcher token;
  private final JsonGenerator out;

  private YsonText(byte[] text, JsonGenerator out) {
    this.token = TOKEN.matcher(Texts.raw(text));
    this.out = out;
  }

  /** Null if the text is no such Yson. */
  public static byte @Nullable [] toJson(byte[] text) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    try (JsonGenerator out = JsonText.FACTORY.createGenerator(json)) {
      YsonText reader = new YsonText(text, out);
      reader.advance();
      reader.value(1);
      reader.expect("");
    } catch (IOException e) {
      return null;
    }
    return json.toByteArray();
  }

  private void advance() throws IOException {
    if (!token.lookingAt()) {
      throw new IOException("Not a token");
    }
  }

  private boolean take(String sign) throws IOException {
    boolean found = sign.equals(token.group("sign"));
    if (found) {
      skip();
    }
    return found;
  }

  private void skip() throws IOException {
    token.region(token.end(), token.regionEnd());
    advance();
  }

  private void expect(String sign) throws IOException {
    if (!take(sign)) {
      throw new IOException("Not " + sign);
    }
  }

  private void value(int depth) throws IOException {
    if (take("[")) {
      out.writeStartArray();
      items("]", depth);
      out.writeEndArray();
    } else if (take("{")) {
      out.writeStartObject();
      items("}", depth);
      out.writeEndObject();
    } else if (take("#")) {
      out.writeNull();
    } else if (take("%true")) {
      out.writeBoolean(true);
    } else if (take("%false")) {
      out.writeBoolean(false);
    } else if (token.group("whole") != null) {
      out.writeNumber(new BigInteger(token.group("whole")));
      skip();
    } else if (token.group("real") != null) {
      out.writeNumber(Double.parseDouble(token.group("real")));
      skip();
    } else {
      out.writeString(string());
    }
  }

  private void items(String end, int depth) throws IOException {
    if (depth > JsonText.MAX_DEPTH) {
      throw new IOException("Too deep");
    }
    while (!take(end)) {
      if (end.equals("}")) {
        out.writeFieldName(string());
        expect("=");
      }
      value(depth + 1);
      if (!end.equals(token.group("sign"))) {
        expect(";");
      }
    }
  }

  private String string() throws IOException {
    String quoted = token.group("quoted");
    String raw =
        quoted == null
            ? token.group("word")
            : CEscapes.unescape(quoted.substring(1, quoted.length() - 1));
    if (raw == null || !Texts.isUtf8(Texts.fromRaw(raw))) {
      throw new IOException("Not text");
    }
    skip();
    return Texts.string(Texts.fromRaw(raw));
  }

  public static byte[] of(JsonNode tree) {
    StringBuilder text = new StringBuilder();
    write(tree, text);
    return Texts.fromRaw(text.toString());
  }

  private static void write(JsonNode node, StringBuilder text) {
    if (!node.isContainerNode()) {
      text.append(scalar(node));
      return;
    }
    text.append(node.isArray() ? '[' : '{');
    int start = text.length();
    Iterator<String> names = node.fieldNames();
    for (JsonNode item : node) {
      text.append(text.length() > start ? ";" : "")
          .append(node.isArray() ? "" : quoted(names.next()) + "=");
      write(item, text);
    }
    text.append(node.isArray() ? ']' : '}');
  }

  private static String scalar(JsonNode node) {
    if (node.isTextual()) {
      return quoted(node.textValue());
    }
    if (node.isNumber()) {
      return node.asText() + (node.isIntegralNumber() && !node.canConvertToLong() ? "u" : "");
    }
    return node.isNull() ? "#" : "%" + node.booleanValue();
  }

  private static String quoted(String text) {
    return '"' + CEscapes.escape(Texts.raw(Texts.bytes(text))) + '"';
  }
}
