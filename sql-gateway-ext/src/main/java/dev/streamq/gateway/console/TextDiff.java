package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNullElse;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Two texts to compare. */
record TextDiff(@Nullable String before, @Nullable String after) {
  /** Comparing takes time by the square of this. */
  private static final int MAX_LINES = 5000;

  private static final int CONTEXT_LINES = 3;
  private static final int FILE_HEADER_LINES = 2;

  /** As in a unified diff. None if the texts have the same lines. */
  List<String> lines() {
    List<String> old = requireNonNullElse(before, "").lines().toList();
    List<String> now = requireNonNullElse(after, "").lines().toList();
    if (Math.max(old.size(), now.size()) > MAX_LINES) {
      return List.of("Texts of over " + MAX_LINES + " lines are not compared.");
    }
    return UnifiedDiffUtils.generateUnifiedDiff(
            "", "", old, DiffUtils.diff(old, now), CONTEXT_LINES)
        .stream()
        .skip(FILE_HEADER_LINES)
        .toList();
  }
}
