package dev.streamq.it.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** {@code streamq test}, as a process. */
class TestCommandTest {
  @TempDir Path directory;

  @Test
  void everyRecipeOfTheCookbookPassesItsTest() throws IOException {
    Path cookbook = Workspace.ROOT.resolve("examples/cookbook");
    List<String> recipes =
        Workspace.below(cookbook).stream()
            .map(file -> file.getFileName().toString())
            .filter(name -> name.matches("[a-z-]+\\.sql"))
            .toList();
    assertThat(Child.streamq(directory, "test", cookbook.toString()).awaitExit(0))
        .contains(recipes.size() + " passed, 0 failed.");
    assertThat(Files.readString(Workspace.ROOT.resolve("docs/cookbook.md"))).contains(recipes);
  }

  @Test
  void aFailureEndsInAnErrorCodeAndInTheReport() throws Exception {
    Files.writeString(
        directory.resolve("q.sql"),
        "CREATE STREAMING QUERY q AS DO BEGIN DECLARE $to AS String; INSERT INTO $to SELECT * FROM a END DO");
    Files.writeString(
        directory.resolve("q.test.sql"),
        """
        TEST "copies" ON q AS DO BEGIN INSERT INTO TOPIC a VALUES ("x"); ASSERT TOPIC $to VALUES ("x") END DO;
        TEST "<wrong> & \\x01" ON q AS DO BEGIN
          ASSERT TOPIC $to VALUES ("y")
        END DO;
        """);
    Files.writeString(directory.resolve("ci.env"), "\uFEFF# staging\r\nto = \"b.v2\"\r\n");
    assertThat(
            Child.streamq(
                    directory, "test", ".", "--param-file", "ci.env", "--junit", "out/report.xml")
                .awaitExit(1))
        .contains("FAIL  q.test.sql:3", "1 passed, 1 failed.");
    Document report =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(directory.resolve("out/report.xml").toFile());
    assertThat(report.getElementsByTagName("testcase").getLength()).isEqualTo(2);
    assertThat(report.getElementsByTagName("failure").item(0).getTextContent())
        .contains("q.test.sql:3", "b.v2");

    Files.writeString(directory.resolve("ci.env"), "to = \"a\" and \"b\"");
    Child.streamq(directory, "test", ".", "--param-file", "ci.env", "--junit", "out/report.xml")
        .awaitExit(1);
    assertThat(directory.resolve("out/report.xml"))
        .content()
        .contains("tests=\"1\" failures=\"1\"", "ci.env:1: It is unclear where this value ends");
  }
}
