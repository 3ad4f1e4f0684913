package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Library;
import dev.streamq.yql.value.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;
import net.openhft.hashing.LongHashFunction;
import net.openhft.hashing.LongTupleHashFunction;
import org.apache.commons.codec.digest.MurmurHash2;

/** The functions of {@code Digest::} that give a number. */
public final class Hashes {
  private Hashes() {}

  public static void define(Library library) {
    hash(
        library,
        "Crc32c",
        Type.UINT32,
        bytes -> {
          CRC32C sum = new CRC32C();
          sum.update(bytes);
          return sum.getValue();
        });
    hash(library, "MurMurHash", Type.UINT64, bytes -> MurmurHash2.hash64(bytes, bytes.length, 0));
    hash(
        library,
        "MurMurHash32",
        Type.UINT32,
        bytes -> Integer.toUnsignedLong(MurmurHash2.hash32(bytes, bytes.length, 0)));
    hash(
        library,
        "FarmHashFingerprint64",
        Type.UINT64,
        bytes -> LongHashFunction.farmNa().hashBytes(bytes));
    library
        .function("Digest::NumericHash")
        .takes(Type.UINT64)
        .returns(Type.UINT64, args -> mix(args.integer(0)));
    hash(library, "XXH3", Type.UINT64, bytes -> LongHashFunction.xx3().hashBytes(bytes));
    hash(
        library,
        "XXH3_128",
        Type.tuple(List.of(Type.UINT64, Type.UINT64)),
        bytes -> Arrays.stream(LongTupleHashFunction.xx128().hashBytes(bytes)).boxed().toArray());
  }

  /** Thomas Wang's mix of 64 bits. */
  private static long mix(long number) {
    long key = number + ~(number << 32);
    key ^= key >>> 22;
    key += ~(key << 13);
    key ^= key >>> 8;
    key += key << 3;
    key ^= key >>> 15;
    key += ~(key << 27);
    return key ^ (key >>> 31);
  }

  private static void hash(
      Library library, String name, Type result, Function<byte[], Object> hash) {
    library
        .function("Digest::" + name)
        .takes(Type.STRING)
        .returns(result, args -> hash.apply(args.bytes(0)));
  }
}
