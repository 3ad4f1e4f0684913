package dev.streamq.gateway.endpoint.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenFileTest {
  private static final String TOKEN = "0123456789abcdef";

  @TempDir private Path directory;

  private TokenFile read(String text) throws IOException {
    return TokenFile.read(
        Files.writeString(
            directory.resolve("tokens"), text.replace("$", TOKEN).replace('/', '\n')));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$",
        "\uFEFF $\r//",
        "admin admin $",
        "admin admin $  # For CI.",
        "# One line./other viewer x$/admin ADMIN $"
      })
  void aTokenAloneIsAnAdmins(String text) throws IOException {
    assertThat(read(text).callerOf("Bearer " + TOKEN))
        .contains(new Caller("admin", Caller.Role.ADMIN));
    assertThat(read(text).callerOf("Bearer admin")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', must hold just one token",
    "'# Nobody.', only comments",
    "$/x$, Line 1",
    "a $, role admin or viewer",
    "a $ viewer, role admin or viewer",
    "/a viewer short, Line 2",
    "a viewer \"$\", in quotes",
    "a viewer $/b admin $, repeats an earlier token"
  })
  void aMistakeIsNamedAndNoTokenQuoted(String text, String error) {
    assertThatThrownBy(() -> read(text)).hasMessageContaining(error).hasMessageNotContaining(TOKEN);
  }
}
