package dev.streamq.gateway.registry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Redrives;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The stored form of a {@link Query}. */
final class QueryRecords {
  private static final int VERSION = 5;

  /** Version 2 kept the bad record only as part of the last error. */
  private static final Pattern RECORD_IN_ERROR =
      Pattern.compile(
          "(?s)Cannot (?:decode|.*? for) (the message at offset [0-9]+ of topic '[^']+', partition [0-9]+|the window that ends at .*)");

  private QueryRecords() {}

  static String write(Query query) {
    return StoredJson.writeVersioned(query, VERSION);
  }

  static Query read(String json) {
    return StoredJson.readVersioned(
        json,
        Query.class,
        VERSION,
        "the query's record",
        (tree, version) -> {
          if (version == 2) {
            fromVersion2(tree);
          }
          if (version < 5 && tree.get("intent") instanceof ObjectNode intent) {
            intent.putPOJO("redrives", Redrives.NONE);
          }
        });
  }

  /** That version had all fields side by side. */
  private static void fromVersion2(ObjectNode record) {
    Matcher error = RECORD_IN_ERROR.matcher(record.path("lastError").asText());
    if (error.lookingAt()) {
      record.put("badRecord", error.group(1));
    }
    record.set("recordsToSkip", record.remove("passes"));
    group(
        record,
        "intent",
        "fate",
        "revision",
        "settled",
        "rejection",
        "restartRequests",
        "recordsToSkip");
    group(record, "execution", "started", "attempts", "job", "transactions");
    group(
        record,
        "trouble",
        "halt",
        "restarts",
        "failures",
        "retryAt",
        "lastError",
        "badRecord",
        "possibleLoss");
  }

  private static void group(ObjectNode record, String part, String... fields) {
    record.set(part, record.deepCopy().retain(fields));
    record.remove(List.of(fields));
  }
}
