package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;

/** Base64, hexadecimal, digests and delimiter-separated values. */
public final class Encodings {
  private Encodings() {}

  public static void define(Library library) {
    coder(library.function("String::Base64Encode"), Base64.getEncoder()::encode);
    coder(library.function("String::Base64Decode"), Encodings::fromBase64);
    coder(
        library.function("String::Base64StrictDecode"),
        text -> {
          if (text.length % 4 != 0) {
            throw new IllegalArgumentException("It lacks its padding.");
          }
          return fromBase64(text);
        });
    coder(
        library.function("String::HexEncode"),
        bytes -> Texts.bytes(HexFormat.of().withUpperCase().formatHex(bytes)));
    coder(
        library.function("String::HexDecode"), bytes -> HexFormat.of().parseHex(Texts.raw(bytes)));
    coder(library.function("Digest::Md5Hex"), bytes -> Texts.bytes(DigestUtils.md5Hex(bytes)));
    coder(library.function("Digest::Md5Raw"), DigestUtils::md5);
    coder(library.function("Digest::Sha512"), DigestUtils::sha512);
    coder(library.function("Digest::Sha1"), DigestUtils::sha1);
    coder(library.function("Digest::Sha256"), DigestUtils::sha256);

    library
        .function("Dsv::Parse")
        .takes(Type.STRING)
        .option("Separator", Type.STRING)
        .returns(Type.dict(Type.STRING, Type.STRING), Encodings::parseDsv);
  }

  /** NULL for input that the coder refuses. */
  private static void coder(Definition function, UnaryOperator<byte[]> coder) {
    function
        .takes(Type.STRING)
        .returns(
            Type.STRING,
            args -> {
              try {
                byte[] coded = coder.apply(args.bytes(0));
                Values.stringLength(coded.length);
                return coded;
              } catch (IllegalArgumentException e) {
                return null;
              }
            });
  }

  /** Takes the alphabet for URLs too. */
  private static byte[] fromBase64(byte[] text) {
    return Base64.getDecoder()
        .decode(Texts.raw(text).replace('-', '+').replace('_', '/').replace(',', '='));
  }

  private static Object[] parseDsv(Values args) {
    Map<String, Object> pairs = new LinkedHashMap<>();
    for (String field :
        StringFunctions.pieces(
            args.raw(0), args.has(1) ? args.raw(1) : "\t", true, Long.MAX_VALUE)) {
      int equals = field.indexOf('=');
      if (equals >= 0) {
        String key = field.substring(0, equals);
        pairs.putIfAbsent(
            key, new Object[] {Texts.fromRaw(key), Texts.fromRaw(field.substring(equals + 1))});
      }
    }
    return pairs.values().toArray();
  }
}
