package dev.streamq.bench.speed;

import java.math.BigDecimal;
import java.util.List;

/** Bids with nested objects, a list, long strings, escapes, and fields that are often absent. */
final class NestedBids {
  static final String YQL =
      """
      id Int64, auction Int64, price Double, note String?, tags List<String>?, url String, dateTime Int64,
      bidder Struct<id: Int64, name: String, address: Struct<city: String, zip: Int32?>?>""";

  static final String SQL =
      """
      id BIGINT, auction BIGINT, price DOUBLE, note STRING, tags ARRAY<STRING>, url STRING, `dateTime` BIGINT,
      bidder ROW<id BIGINT, name STRING, address ROW<city STRING, zip INT>>""";

  static final String NEEDED_SQL =
      "id BIGINT, auction BIGINT, note STRING, bidder ROW<address ROW<city STRING>>";

  private static final List<String> CITIES = List.of("Lisbon", "São Paulo", "Kraków", "Osaka");

  /** As JSON has it. */
  private static final String SENTENCE =
      "The seller writes \\\"hardly used\\\", and the photos in C:\\\\lots agree with that.\\n";

  private NestedBids() {}

  static String json(Bid bid) {
    String zip = bid.price() % 2 == 0 ? "" : ",\"zip\":" + bid.bidder() % 100_000;
    String address = city(bid) == null ? "" : ",\"address\":{\"city\":" + city(bid) + zip + "}";
    return "{\"id\":"
        + bid.id()
        + ",\"auction\":"
        + bid.auction()
        + ",\"bidder\":{\"id\":"
        + bid.bidder()
        + ",\"name\":\"Ren\\u00e9e "
        + bid.bidder()
        + '"'
        + address
        + "}"
        + ",\"price\":"
        + BigDecimal.valueOf(bid.price(), 2)
        + (note(bid) == null ? "" : ",\"note\":" + note(bid))
        + (bid.price() % 5 < 2 ? "" : ",\"tags\":[\"" + bid.channel() + "\",\"mobile\"]")
        + ",\"url\":\""
        + bid.url().replace("/", "\\/")
        + "\",\"dateTime\":"
        + bid.time()
        + "}";
  }

  static String extracted(Bid bid) {
    return "{\"id\":" + bid.id() + ",\"city\":" + city(bid) + ",\"note\":" + note(bid) + "}";
  }

  /** In quotes, or null if it is absent. */
  private static String city(Bid bid) {
    int choice = (int) (bid.bidder() % (CITIES.size() + 1));
    return choice == CITIES.size() ? null : '"' + CITIES.get(choice) + '"';
  }

  /** In quotes, or null if it is absent. */
  private static String note(Bid bid) {
    int sentences = (int) (bid.price() % 13) - 3;
    return sentences <= 0 ? null : '"' + SENTENCE.repeat(sentences) + '"';
  }
}
