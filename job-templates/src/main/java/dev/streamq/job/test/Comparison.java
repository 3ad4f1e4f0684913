package dev.streamq.job.test;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.value.Texts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Compares messages or rows in any order, and JSON by its value. */
final class Comparison {
  private static final int MAX_LINES = 50;
  private static final int MAX_SHOWN = 2000;
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  /** A message or a row. Two are the same if their {@code meaning}s are equal. */
  record Item(List<Object> meaning, String shown) {}

  private Comparison() {}

  static Item ofRow(byte[] json) {
    return new Item(List.of(meaning(json)), shown(json));
  }

  /**
   * Only the {@code parts} count, and of the headers only those with the {@code headers} as names.
   */
  static Item ofMessage(
      ProducerRecord<byte[], byte[]> message, List<Messages.Part> parts, Set<String> headers) {
    List<Item> items =
        parts.stream()
            .map(
                part ->
                    switch (part) {
                      case KEY -> ofBytes(message.key());
                      case DATA -> ofBytes(message.value());
                      case PARTITION -> ofText(String.valueOf(message.partition()));
                      case WRITE_TIME ->
                          ofText(
                              message.timestamp() == null
                                  ? "NULL"
                                  : Instant.ofEpochMilli(message.timestamp()).toString());
                      case HEADERS ->
                          ofText(
                              Stream.of(message.headers().toArray())
                                  .filter(header -> headers.contains(header.key()))
                                  .sorted(Comparator.comparing(Header::key))
                                  .map(
                                      header ->
                                          Quoting.string(header.key())
                                              + ": "
                                              + (header.value() == null
                                                  ? "NULL"
                                                  : '"' + text(header.value()) + '"'))
                                  .collect(joining(", ", "{", "}")));
                    })
            .toList();
    return new Item(
        items.stream().<Object>map(Item::meaning).toList(),
        parts.size() == 1
            ? items.get(0).shown()
            : IntStream.range(0, parts.size())
                .mapToObj(i -> parts.get(i).column() + " " + items.get(i).shown())
                .collect(joining(", ")));
  }

  /** A line for each item that only one side has. */
  static List<String> differences(List<Item> expected, List<Item> actual) {
    List<String> lines =
        Stream.concat(
                without(expected, actual).map(item -> "- " + item.shown()),
                without(actual, expected).map(item -> "+ " + item.shown()))
            .toList();
    return lines.size() <= MAX_LINES
        ? lines
        : Stream.concat(
                lines.stream().limit(MAX_LINES),
                Stream.of("and " + (lines.size() - MAX_LINES) + " more"))
            .toList();
  }

  private static Stream<Item> without(List<Item> items, List<Item> others) {
    Map<List<Object>, Integer> left =
        others.stream().collect(toMap(Item::meaning, item -> 1, Integer::sum));
    List<Item> unmatched = new ArrayList<>();
    for (Item item : items) {
      if (left.merge(item.meaning(), -1, Integer::sum) < 0) {
        unmatched.add(item);
      }
    }
    return unmatched.stream();
  }

  private static Item ofBytes(byte @Nullable [] bytes) {
    return bytes == null ? new Item(List.of(), "NULL") : ofRow(bytes);
  }

  private static Item ofText(String text) {
    return new Item(List.of(text), text);
  }

  private static Object meaning(byte[] bytes) {
    try {
      JsonNode tree = JSON.readTree(bytes);
      return tree.isMissingNode() ? ByteBuffer.wrap(bytes) : meaning(tree);
    } catch (IOException | NumberFormatException e) {
      return ByteBuffer.wrap(bytes);
    }
  }

  /** 5 and 5.0 are one number. */
  private static Object meaning(JsonNode json) {
    if (json.isObject()) {
      return json.propertyStream()
          .collect(toMap(Map.Entry::getKey, member -> meaning(member.getValue())));
    }
    if (json.isArray()) {
      return json.valueStream().map(Comparison::meaning).toList();
    }
    return json.isNumber() ? json.decimalValue().stripTrailingZeros() : json;
  }

  private static String shown(byte[] bytes) {
    String text = text(bytes).replaceAll("\\R\\s*", "\\\\n");
    String cut = StringUtils.abbreviate(text, MAX_SHOWN);
    return text.isEmpty() || !text.equals(text.strip()) ? '"' + cut + '"' : cut;
  }

  private static String text(byte[] bytes) {
    String text = Texts.string(bytes);
    return Arrays.equals(Texts.bytes(text), bytes)
        ? text
        : HexFormat.of().withPrefix("\\x").formatHex(bytes);
  }
}
