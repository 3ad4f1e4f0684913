package dev.streamq.yql.plan;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a message becomes rows. Plans store these names. */
public enum MessageFormat {
  RAW,
  JSON_EACH_ROW,
  JSON_LIST,
  JSON_AS_STRING,
  CSV,
  CSV_WITH_NAMES,
  TSV_WITH_NAMES,
  PARQUET,
  AVRO,
  PROTOBUF,
  JSON_SCHEMA,
  DEBEZIUM_JSON,
  DEBEZIUM_AVRO;

  /** The kind of schema that a registry holds for it; null if it needs no registry. */
  public @Nullable MessageFormat registered() {
    return switch (this) {
      case AVRO, DEBEZIUM_AVRO -> AVRO;
      case PROTOBUF, JSON_SCHEMA -> this;
      case RAW,
          JSON_EACH_ROW,
          JSON_LIST,
          JSON_AS_STRING,
          CSV,
          CSV_WITH_NAMES,
          TSV_WITH_NAMES,
          PARQUET,
          DEBEZIUM_JSON ->
          null;
    };
  }

  /** Whether a message is a change to a database's row. */
  public boolean isChange() {
    return this == DEBEZIUM_JSON || this == DEBEZIUM_AVRO;
  }

  /** As YQL spells it. */
  public String title() {
    return name().toLowerCase(Locale.ROOT);
  }
}
