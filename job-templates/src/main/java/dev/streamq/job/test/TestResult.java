package dev.streamq.job.test;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one test has ended.
 *
 * @param line that of the statement at which it failed, or else of the test
 * @param failure null if it passed
 * @param notes what the queries have skipped, of the kinds that the test does not count
 */
public record TestResult(
    String file,
    int line,
    String title,
    Duration time,
    @Nullable String failure,
    List<String> notes) {}
