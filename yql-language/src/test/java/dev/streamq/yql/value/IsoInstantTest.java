package dev.streamq.yql.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IsoInstantTest {
  private final Random random = new Random(Long.getLong("streamq.seed", 1));

  @Test
  void aReaderThatIsUsedAgainGivesWhatANewOneGives() {
    IsoInstant reader = new IsoInstant();
    Instant time = Instant.parse("2028-02-28T23:50:00Z");
    for (int round = 0; round < 20_000; round++) {
      time = time.plusMillis(random.nextInt(20_000));
      byte[] text = Texts.bytes(time.toString());
      assertThat(reader.read(text, 0, text.length, Kind.TIMESTAMP))
          .isEqualTo(time.toEpochMilli() * 1000);

      text[random.nextInt(text.length)] = (byte) "0139:- x".charAt(random.nextInt(8));
      int end = random.nextBoolean() ? text.length : random.nextInt(text.length);
      assertThat(reader.read(text, 0, end, Kind.TIMESTAMP))
          .as(Texts.raw(text))
          .isEqualTo(IsoInstant.parse(text, 0, end, Kind.TIMESTAMP));
    }
  }
}
