package dev.streamq.error;

/** A place in a statement or script. Both numbers start at 1. */
public record SourcePosition(int line, int column) {
  /** The white space after which a text starts at this position. */
  public String padding() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1);
  }

  @Override
  public String toString() {
    return "line " + line + ", column " + column;
  }
}
