package dev.streamq.runtime.skip;

/**
 * What has become of the dead letters of one redrive.
 *
 * @param fed those that went into the body, including the ones that {@code failed} or were {@code
 *     late}
 * @param repeats those whose message the body gets, or has got, in another way
 * @param unusable those that lack a whole message of a topic that the query reads
 */
public record RedriveCounts(long fed, long failed, long late, long repeats, long unusable) {
  public static final RedriveCounts NONE = new RedriveCounts(0, 0, 0, 0, 0);

  static final RedriveCounts FED = new RedriveCounts(1, 0, 0, 0, 0);
  static final RedriveCounts FAILED = new RedriveCounts(0, 1, 0, 0, 0);
  static final RedriveCounts LATE = new RedriveCounts(0, 0, 1, 0, 0);
  static final RedriveCounts REPEAT = new RedriveCounts(0, 0, 0, 1, 0);
  static final RedriveCounts UNUSABLE = new RedriveCounts(0, 0, 0, 0, 1);

  public long letters() {
    return fed + repeats + unusable;
  }

  public long processed() {
    return fed - failed - late;
  }

  RedriveCounts plus(RedriveCounts more) {
    return new RedriveCounts(
        fed + more.fed,
        failed + more.failed,
        late + more.late,
        repeats + more.repeats,
        unusable + more.unusable);
  }
}
