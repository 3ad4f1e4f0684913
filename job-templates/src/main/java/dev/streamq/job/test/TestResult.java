package dev.streamq.job.test;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one test has ended.
 *
 * @param line that of the statement at which it failed, or else of the test
 * @param failure null if it passed
 */
public record TestResult(
    String file, int line, String title, Duration time, @Nullable String failure) {}
