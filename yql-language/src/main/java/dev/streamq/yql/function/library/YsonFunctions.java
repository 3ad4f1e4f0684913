package dev.streamq.yql.function.library;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.yql.function.Builtin;
import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonReader;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.json.JsonWriter;
import dev.streamq.yql.value.json.YsonText;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The functions of {@code Yson::}, which here work on JSON. */
public final class YsonFunctions {
  private static final Type OPTIONS =
      Type.struct(List.of("AutoConvert", "Strict"), List.of(Type.BOOL, Type.BOOL));
  private static final String WITHOUT_NULLS = "JsonWithoutNulls";
  private static final Expression NO_OPTIONS = new Expression.Constant(OPTIONS, null);

  private static final Map<String, Type> SCALARS =
      Map.of(
          "Bool",
          Type.BOOL,
          "Int64",
          Type.INT64,
          "Uint64",
          Type.UINT64,
          "Double",
          Type.DOUBLE,
          "String",
          Type.STRING);

  private YsonFunctions() {}

  public static void define(Library library) {
    library
        .function("Yson::From")
        .checks(site -> site.expect(1, 1).call(Type.YSON, site.values()))
        .binds(operands -> writer(operands, true));
    library.function("ToJson").binds(operands -> writer(operands, false));
    defineConversions(library);
    defineTexts(library);
    defineLookups(library);
    defineTests(library);
  }

  private static void defineTexts(Library library) {
    library
        .function("Yson::SerializeJson", "Json::SerializeJson", "Json::Serialize")
        .expands(YsonFunctions::checkSerialize);
    library
        .function(WITHOUT_NULLS)
        .binds(
            operands ->
                operands.strict(
                    args ->
                        args.flag(1, false)
                            ? JsonText.canonical(withoutNulls(JsonText.parse(args.bytes(0))))
                            : args.get(0)));
    library
        .function("Yson::SerializeText")
        .checks(site -> site.call(Type.STRING, canonical(document(site.expect(1, 1)))))
        .binds(
            operands ->
                operands.strict(args -> YsonText.of(operands.compiler().tree(args.bytes(0)))));
    library
        .function("Yson::Equals")
        .checks(
            site ->
                site.call(
                    Type.BOOL,
                    document(site.expect(2, 2)),
                    site.such(1, type -> type.kind().isDocument(), "Json or Yson")))
        .binds(
            operands ->
                operands.strict(
                    args ->
                        Arrays.equals(
                            JsonText.asKey(args.bytes(0)), JsonText.asKey(args.bytes(1)))));
    library
        .function("Yson::Parse")
        .takes(Type.STRING)
        .option("Options", OPTIONS)
        .returns(
            Type.YSON,
            args ->
                unlessLax(
                    args,
                    1,
                    () ->
                        Optional.ofNullable(Scalars.parse(args.bytes(0), Kind.YSON))
                            .orElseThrow(
                                () ->
                                    new BadValueException(
                                        "This is neither JSON nor Yson's text without attributes"))));
    library
        .function("Json::From")
        .expands(site -> new Expression.Call("Yson::From", site.expect(1, 1).values(), Type.YSON));
    library
        .function("Yson::ParseJson", "Json::Parse")
        .takes(Type.STRING)
        .option("Options", OPTIONS)
        .returns(
            Type.YSON,
            args -> unlessLax(args, 1, () -> JsonText.canonical(JsonText.parse(args.bytes(0)))));
  }

  private static void defineConversions(Library library) {
    library
        .function("Yson::Options")
        .option("AutoConvert", Type.BOOL)
        .option("Strict", Type.BOOL)
        .returns(OPTIONS, args -> new Object[] {args.flag(0, false), args.flag(1, false)});
    library
        .function("Yson::ConvertTo")
        .checks(site -> convert(document(site.expect(2, 3)), readable(site), options(site, 2)))
        .binds(YsonFunctions::bindConvert);
  }

  /** A value as JSON, with keys in the order of its type. */
  public static Expression toJson(Expression value) {
    return new Expression.Call("ToJson", List.of(value), Type.JSON);
  }

  public static Expression options(boolean autoConvert, boolean strict) {
    return Containers.struct(
        OPTIONS.names(),
        List.of(
            Expression.Constant.of(Type.BOOL, autoConvert),
            Expression.Constant.of(Type.BOOL, strict)));
  }

  /** Whether a call with so many arguments could take options as one more. */
  public static boolean lacksOptions(Builtin function, int arguments) {
    String name = function.name();
    return name.matches("Yson::(ConvertTo|Lookup.*|YPath.*)")
        ? arguments == 2
        : (name.matches("Yson::(ConvertTo.+|ParseJson|Parse)") && arguments == 1);
  }

  public static Expression lookup(Expression document, Expression key) {
    return new Expression.Call("Yson::Lookup", List.of(document, key, NO_OPTIONS), Type.YSON);
  }

  private static Expression checkSerialize(CallSite site) {
    site.requireCount(site.count(), 1, 2);
    Expression json = Conversions.cast(canonical(document(site)), Type.JSON);
    if (site.count() == 2 && !"SkipMapEntity".equals(site.argument(1).name())) {
      throw site.refuse(
          1, "The only other argument of " + site.function() + " is TRUE AS SkipMapEntity.");
    }
    return site.count() == 1
        ? json
        : new Expression.Call(WITHOUT_NULLS, List.of(json, site.as(1, Type.BOOL)), Type.JSON);
  }

  private static JsonNode withoutNulls(JsonNode node) {
    if (node instanceof ObjectNode members) {
      members.removeNulls();
    }
    node.forEach(YsonFunctions::withoutNulls);
    return node;
  }

  private static Evaluator writer(Operands operands, boolean sorted) {
    JsonWriter writer = new JsonWriter(operands.type(0), sorted);
    Evaluator value = operands.get(0);
    return row -> writer.write(value.eval(row));
  }

  private static Expression document(CallSite site) {
    if (site.kind(0) != Kind.NULL && !site.kind(0).isDocument()) {
      throw site.refuse(
          0,
          "Json or Yson is needed here, not "
              + site.typeOf(0)
              + ". Use Yson::From(value), or CAST(text AS Json) for a string that holds JSON.");
    }
    return site.value(0);
  }

  private static Expression canonical(Expression document) {
    return document.type().equals(Type.YSON) ? document : Conversions.cast(document, Type.YSON);
  }

  private static Expression options(CallSite site, int index) {
    return index < site.count() ? site.as(index, OPTIONS) : NO_OPTIONS;
  }

  private static Type readable(CallSite site) {
    Type type = site.argument(1).type();
    if (!JsonReader.canRead(type)) {
      throw site.refuse(
          1, "In JSON the keys of a Dict are strings, numbers or times. Use Dict<String, ...>.");
    }
    return type;
  }

  private static Expression convert(Expression document, Type declared, Expression options) {
    return new Expression.Call(
        "Yson::ConvertTo",
        List.of(document, new Expression.Constant(declared.withOptional(true), null), options),
        declared.erased());
  }

  private static boolean option(Values args, int index, int option, boolean otherwise) {
    return args.has(index) ? Boolean.TRUE.equals(args.list(index)[option]) : otherwise;
  }

  private static boolean isStrict(Values args, int options) {
    return option(args, options, 1, true) && !option(args, options, 0, false);
  }

  private static @Nullable Object unlessLax(Values args, int options, Supplier<Object> work) {
    try {
      return work.get();
    } catch (BadValueException e) {
      if (isStrict(args, options)) {
        throw e;
      }
      return null;
    }
  }

  private static Evaluator bindConvert(Operands operands) {
    Map<JsonReader.Leniency, JsonReader> readers = new HashMap<>();
    YsonRules ysonRules = new YsonRules(operands.type(1));
    return operands.strictIn(
        1,
        args -> {
          boolean converts = option(args, 2, 0, false);
          JsonReader reader =
              readers.computeIfAbsent(
                  new JsonReader.Leniency(converts, converts, !isStrict(args, 2), null),
                  leniency -> new JsonReader(operands.type(1), leniency, member -> true));
          byte[] document = ysonRules.applyTo(args.bytes(0), converts);
          try (JsonParser parser = JsonText.parser(document)) {
            parser.nextToken();
            Object value = reader.read(parser, document);
            return isStrict(args, 2) ? value : YsonRules.withoutFailures(value, operands.type(1));
          } catch (IOException e) {
            throw JsonText.invalid(e);
          }
        });
  }

  private static void defineLookups(Library library) {
    Map<String, Type> targets = new HashMap<>(SCALARS);
    targets.put("List", Type.list(Type.YSON));
    targets.put("Dict", Type.dict(Type.STRING, Type.YSON));
    for (String function : List.of("Yson::Lookup", "Yson::YPath")) {
      Function<CallSite, Expression> find =
          site ->
              new Expression.Call(
                  function,
                  List.of(document(site.expect(2, 3)), site.as(1, Type.STRING), options(site, 2)),
                  Type.YSON);
      library
          .function(function)
          .checks(find)
          .binds(operands -> bindLookup(operands, function.endsWith("Path")));
      targets.forEach(
          (name, type) ->
              library
                  .function(function + name)
                  .expands(site -> convert(find.apply(site), type, options(site, 2))));
    }
    SCALARS.forEach(
        (name, type) -> {
          targets.put(name + "List", Type.list(type));
          targets.put(name + "Dict", Type.dict(Type.STRING, type));
        });
    targets.forEach(
        (name, type) ->
            library
                .function("Yson::ConvertTo" + name)
                .expands(site -> convert(document(site.expect(1, 2)), type, options(site, 1))));
  }

  private static Evaluator bindLookup(Operands operands, boolean path) {
    return operands.strictIn(
        2,
        args -> {
          JsonNode node = operands.compiler().tree(args.bytes(0));
          String key = args.text(1);
          for (String step :
              path ? StringFunctions.pieces(key, "/", true, Long.MAX_VALUE) : List.of(key)) {
            node = path && step.isEmpty() ? node : child(node, step);
          }
          return node.isMissingNode() ? null : JsonText.canonical(node);
        });
  }

  private static JsonNode child(JsonNode node, String key) {
    if (node.isArray() && key.matches("-?[0-9]{1,9}")) {
      int index = Integer.parseInt(key);
      return node.path(index < 0 ? node.size() + index : index);
    }
    return node.path(key);
  }

  private static void defineTests(Library library) {
    Map<String, Predicate<JsonNode>> tests =
        Map.of(
            "Entity",
            JsonNode::isNull,
            "Bool",
            JsonNode::isBoolean,
            "Int64",
            node -> node.isIntegralNumber() && node.canConvertToLong(),
            "Uint64",
            node -> node.isIntegralNumber() && Scalars.parse(node.asText(), Kind.UINT64) != null,
            "Double",
            JsonNode::isFloatingPointNumber,
            "String",
            JsonNode::isTextual,
            "List",
            JsonNode::isArray,
            "Dict",
            JsonNode::isObject);
    tests.forEach(
        (name, test) ->
            library
                .function("Yson::Is" + name)
                .checks(site -> site.call(Type.BOOL, document(site.expect(1, 1))))
                .binds(
                    operands ->
                        operands.strict(
                            args -> test.test(operands.compiler().tree(args.bytes(0))))));
    library
        .function("Yson::Contains")
        .checks(site -> site.call(Type.BOOL, document(site.expect(2, 2)), site.as(1, Type.STRING)))
        .binds(
            operands ->
                operands.strict(
                    args ->
                        !child(operands.compiler().tree(args.bytes(0)), args.text(1))
                            .isMissingNode()));
    library
        .function("Yson::GetLength")
        .checks(site -> site.call(Type.UINT64, document(site.expect(1, 1))))
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      JsonNode node = operands.compiler().tree(args.bytes(0));
                      return node.isContainerNode() ? (long) node.size() : null;
                    }));
  }
}
