package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Library;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The functions of {@code Ip::}. An address is 4 or 16 bytes, and a subnet is an address followed
 * by its mask.
 */
public final class IpFunctions {
  private static final Type STRING = Type.STRING;
  private static final int V4 = 4;
  private static final int V6 = 16;

  /** The library also reads ranges, wildcards and shortened forms, which are no addresses here. */
  private static final Pattern PLAIN =
      Pattern.compile("[0-9]{1,3}(\\.[0-9]{1,3}){3}|(?=.*:)[0-9a-fA-F:.]{2,45}");

  private static final Pattern SUBNET = Pattern.compile("([^/]*)/([0-9]{1,3})");
  private static final IPAddressStringParameters DECIMAL =
      new IPAddressStringParameters.Builder().allow_inet_aton(false).toParams();

  private IpFunctions() {}

  public static void define(Library library) {
    library.function("Ip::FromString").takes(STRING).returns(STRING, args -> parse(args.raw(0)));
    library
        .function("Ip::SubnetFromString")
        .takes(STRING)
        .returns(STRING, args -> parseSubnet(args.raw(0)));
    library
        .function("Ip::ToString")
        .takes(STRING)
        .returns(
            STRING,
            args -> isAddress(args.bytes(0).length) ? Texts.bytes(text(args.bytes(0))) : null);
    library
        .function("Ip::SubnetToString")
        .takes(STRING)
        .returns(STRING, args -> subnetText(args.bytes(0)));
    library
        .function("Ip::IsIPv4")
        .takes(STRING)
        .returns(Type.BOOL, false, args -> args.bytes(0).length == V4);
    library
        .function("Ip::IsIPv6")
        .takes(STRING)
        .returns(Type.BOOL, false, args -> args.bytes(0).length == V6);
    library
        .function("Ip::IsEmbeddedIPv4")
        .takes(STRING)
        .returns(
            Type.BOOL,
            false,
            args -> args.bytes(0).length == V6 && new IPv6Address(args.bytes(0)).isIPv4Mapped());
    library
        .function("Ip::ConvertToIPv6")
        .takes(STRING)
        .returns(
            STRING,
            args ->
                address(args.bytes(0)).length == V6
                    ? args.bytes(0)
                    : new IPv4Address(args.bytes(0)).getIPv4MappedAddress().getBytes());
    library
        .function("Ip::GetSubnet")
        .takes(STRING)
        .option("Bits", Type.INT64)
        .returns(
            STRING,
            args -> {
              int length = address(args.bytes(0)).length;
              return masked(
                  args.bytes(0),
                  mask(length, args.size(1, length * Byte.SIZE, length == V4 ? 24 : 64)));
            });
    library
        .function("Ip::GetSubnetByMask")
        .takes(STRING, STRING)
        .returns(
            STRING,
            args -> {
              if (address(args.bytes(0)).length != args.bytes(1).length) {
                throw new BadValueException(
                    "An address and its mask must both be IPv4, or both IPv6");
              }
              return masked(args.bytes(0), args.bytes(1));
            });
    library
        .function("Ip::SubnetMatch")
        .takes(STRING, STRING)
        .returns(Type.BOOL, args -> contains(args.bytes(0), args.bytes(1)));
  }

  private static boolean isAddress(int length) {
    return length == V4 || length == V6;
  }

  private static boolean isSubnet(int length) {
    return length == 2 * V4 || length == 2 * V6;
  }

  private static byte[] address(byte[] bytes) {
    if (!isAddress(bytes.length)) {
      throw new BadValueException(
          "An IP address has 4 or 16 bytes, not "
              + bytes.length
              + ". Make one with Ip::FromString");
    }
    return bytes;
  }

  private static byte @Nullable [] parse(String text) {
    IPAddress address =
        PLAIN.matcher(text).matches() ? new IPAddressString(text, DECIMAL).getAddress() : null;
    return address == null ? null : address.getBytes();
  }

  private static byte @Nullable [] parseSubnet(String text) {
    Matcher parts = SUBNET.matcher(text);
    byte[] address = parts.matches() ? parse(parts.group(1)) : null;
    if (address == null || Integer.parseInt(parts.group(2)) > address.length * Byte.SIZE) {
      return null;
    }
    return ByteBuffer.allocate(2 * address.length)
        .put(address)
        .put(mask(address.length, Integer.parseInt(parts.group(2))))
        .array();
  }

  private static String text(byte[] address) {
    if (address.length == V4) {
      return new IPv4Address(address).toCanonicalString();
    }
    IPv6Address wide = new IPv6Address(address);
    return wide.isIPv4Mapped() ? wide.toMixedString() : wide.toCanonicalString();
  }

  private static byte @Nullable [] subnetText(byte[] subnet) {
    return isSubnet(subnet.length)
        ? Texts.bytes(
            text(Arrays.copyOf(subnet, subnet.length / 2))
                + "/"
                + BitSet.valueOf(maskOf(subnet)).cardinality())
        : null;
  }

  private static byte[] maskOf(byte[] subnet) {
    return Arrays.copyOfRange(subnet, subnet.length / 2, subnet.length);
  }

  private static byte[] mask(int length, int bits) {
    return (length == V4 ? IPv4Address.defaultIpv4Network() : IPv6Address.defaultIpv6Network())
        .getNetworkMask(bits, false)
        .getBytes();
  }

  /** The first bytes of {@code bytes}, as many as the mask has. */
  private static byte[] masked(byte[] bytes, byte[] mask) {
    byte[] result = new byte[mask.length];
    for (int i = 0; i < mask.length; i++) {
      result[i] = (byte) (bytes[i] & mask[i]);
    }
    return result;
  }

  /** A subnet holds nothing of the other version of IP. */
  private static boolean contains(byte[] subnet, byte[] other) {
    if (!isSubnet(subnet.length)) {
      throw new BadValueException(
          "The first argument is no subnet. Make one with Ip::SubnetFromString");
    }
    byte[] mask = maskOf(subnet);
    boolean fits =
        isSubnet(other.length)
            ? other.length == subnet.length && Arrays.equals(masked(maskOf(other), mask), mask)
            : address(other).length == mask.length;
    return fits && Arrays.equals(masked(subnet, mask), masked(other, mask));
  }
}
