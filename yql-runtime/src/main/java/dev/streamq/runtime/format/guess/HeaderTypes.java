package dev.streamq.runtime.format.guess;

import dev.streamq.runtime.format.MessageText;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises CSV and TSV whose messages start with a header, and the types of their columns.
 * Without a header, commas may be those of any text.
 */
final class HeaderTypes {
  private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|");
  private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_ .-]{0,63}");

  private HeaderTypes() {}

  static Optional<Operation.Decoding> decoding(List<byte[]> messages) {
    List<String> lines =
        messages.isEmpty()
            ? List.of()
            : Texts.string(MessageText.asUtf8(messages.get(messages.size() - 1)))
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
    for (String delimiter : lines.size() < 2 ? List.<String>of() : DELIMITERS) {
      List<String> names =
          Stream.of(lines.get(0).split(Pattern.quote(delimiter), -1))
              .map(name -> name.strip().replaceAll("^\"|\"$", ""))
              .toList();
      if (names.size() > 1
          && names.stream().allMatch(NAME.asMatchPredicate())
          && Set.copyOf(names).size() == names.size()) {
        List<Type> types = typesOf(names, delimiter, messages);
        // A first line of words may be a row like the others, unless they have numbers or it comes
        // again.
        boolean isHeader =
            types.stream().anyMatch(type -> !type.kind().isString())
                || messages.stream()
                        .filter(message -> Texts.string(message).contains(lines.get(0)))
                        .count()
                    > 1;
        return Optional.of(with(delimiter, Type.struct(names, types))).filter(any -> isHeader);
      }
    }
    return Optional.empty();
  }

  private static Operation.Decoding with(String delimiter, Type columns) {
    Operation.Decoding plain =
        FormatGuess.decoding(
            columns,
            delimiter.equals("\t") ? MessageFormat.TSV_WITH_NAMES : MessageFormat.CSV_WITH_NAMES);
    return new Operation.Decoding(
        plain.schema(), plain.format(), null, delimiter, false, null, null, null);
  }

  private static List<Type> typesOf(List<String> names, String delimiter, List<byte[]> messages) {
    RowFormat texts =
        RowFormat.of(
            with(delimiter, Type.struct(names, Collections.nCopies(names.size(), Type.STRING))),
            new BitSet(),
            null);
    List<Type> types = new ArrayList<>(Collections.nCopies(names.size(), Type.NULL));
    for (byte[] message : messages) {
      FormatGuess.unlessBad(
          () -> {
            texts.decode(
                message,
                row ->
                    IntStream.range(0, row.length)
                        .forEach(
                            i -> types.set(i, JsonTypes.common(types.get(i), typeOf(row[i])))));
            return types;
          });
    }
    return types.stream()
        .map(type -> type.kind() == Kind.JSON || type.kind() == Kind.NULL ? Type.STRING : type)
        .toList();
  }

  private static Type typeOf(@Nullable Object field) {
    if (!(field instanceof byte[] bytes)) {
      return Type.NULL;
    }
    String text = Texts.string(bytes).strip();
    // Leading zeros belong to a code, such as a postal one.
    if (text.matches("-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?")) {
      return JsonTypes.ofNumber(text);
    }
    return text.matches("(?i)true|false") ? Type.BOOL : JsonTypes.ofText(text);
  }
}
