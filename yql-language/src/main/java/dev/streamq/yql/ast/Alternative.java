package dev.streamq.yql.ast;

/** A part of YQL that is left out on purpose, and the example that does its job in Flink SQL. */
public enum Alternative {
  PATTERNS("MATCH_RECOGNIZE is", "patterns.sql"),
  RUNNING_TOTALS("GROUP BY without a window is", "running-totals.sql"),
  FILES("Files, in S3 or elsewhere, are", "files.sql"),
  METRICS("Writing to a metrics service is", "metrics.sql"),
  PYTHON("Python functions are", "own-function.sql"),
  VARIANT("Variant and Enum are", "one-of.sql");

  /** How each error begins to advise the other language. */
  public static final String ADVICE = "Write the body in Flink SQL, without DO BEGIN";

  private final String subject;
  private final String file;

  Alternative(String subject, String file) {
    this.subject = subject;
    this.file = file;
  }

  /** Its path in the project and in the tarball. */
  public String example() {
    return "examples/flink-sql/" + file;
  }

  public String refusal() {
    return subject + " not supported in YQL here. " + ADVICE + ", as " + example() + " does.";
  }
}
