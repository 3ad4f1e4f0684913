package dev.streamq.yql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreviewTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      true  | SELECT * FROM t FOLLOW
      true  | SELECT * FROM t WHERE a = 'x' follow
      true  | SELECT * FROM `t` WITH (FORMAT = raw) LIMIT 3 FOLLOW -- why
      true  | SELECT * FROM follow FOLLOW
      true  | DO BEGIN SELECT * FROM t; END DO FOLLOW
      true  | INSERT INTO u SELECT * FROM t WHERE a <> '\\' FOLLOW
      false | SELECT * FROM follow
      false | SELECT * FROM t AS follow
      false | SELECT * FROM t WHERE t.follow
      false | SELECT * FROM t WHERE a >= follow
      false | SELECT * FROM t ORDER BY a, follow
      false | SELECT * FROM t WHERE a = 'FOLLOW'
      """)
  void followIsAKeywordOnlyWhereNoNameMustStand(boolean follows, String select) {
    PreviewText text = PreviewText.of("PREVIEW " + select).orElseThrow();
    assertThat(text.follows()).isEqualTo(follows);
    assertThatCode(text.isInsert() ? text::asFlinkSql : text::asYql).doesNotThrowAnyException();
  }

  @Test
  void tablesAreFoundInFlinkSql() {
    assertThat(
            PreviewText.of("PREVIEW SELECT * FROM TABLE(HOP(TABLE db.`a b`, x)) JOIN c ON 1 = 1")
                .orElseThrow()
                .tableNames())
        .contains(List.of("db", "a b"), List.of("c"));
    assertThat(PreviewText.of("SHOW TOPICS")).isEmpty();
  }
}
