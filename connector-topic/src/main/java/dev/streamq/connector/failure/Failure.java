package dev.streamq.connector.failure;

import org.jspecify.annotations.Nullable;

/**
 * Why a job failed. Programs decide by the kind; the message is only for people.
 *
 * @param record where the bad record came from, if there is one
 */
public record Failure(Kind kind, String message, @Nullable String record) {
  /** These names are part of {@link FailureException}'s form. */
  public enum Kind {
    /** A record cannot be decoded or computed. If a function failed, a retry may still succeed. */
    BAD_RECORD,
    /** A broker or database will never take a record's output. */
    REFUSED_OUTPUT,
    /** Kafka refused a message as too large, and did not say which. */
    TOO_LARGE,
    DATA_LOSS,
    /** A task could fetch the files of its snapshot, but their contents are corrupt. */
    DAMAGED_STATE,
    CANNOT_CHECKPOINT,

    /**
     * An operator has failed, and nothing suggests that a service or the cluster was unavailable.
     */
    FAULT,

    OTHER;

    /** Whether the failure is caused by the messages, and not by the job or its environment. */
    public boolean isAboutInput() {
      return this == BAD_RECORD || this == REFUSED_OUTPUT || this == TOO_LARGE || this == DATA_LOSS;
    }
  }

  public Failure(Kind kind, String message) {
    this(kind, message, null);
  }
}
