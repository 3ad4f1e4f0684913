package dev.streamq.yql.plan;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The schema under which a plan writes keys or values.
 *
 * @param registry the URL of the registry that gave the {@code id}
 * @param id null until it has been registered
 */
public record OutputSchema(
    String registry, String subject, MessageFormat format, String text, @Nullable Integer id)
    implements Serializable {}
