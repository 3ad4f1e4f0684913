package dev.streamq.standalone.shell;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.streamq.error.StreamQException;
import dev.streamq.job.test.TestResult;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Prints the results of tests as they come, and can write them for a CI server. */
public final class TestReport {
  private final PrintWriter out;
  private final List<TestResult> results = new ArrayList<>();

  public TestReport(PrintWriter out) {
    this.out = out;
  }

  public void add(TestResult result) {
    results.add(result);
    out.println(
        TerminalText.harmless(
            (result.failure() == null ? "ok    " : "FAIL  ")
                + placeOf(result)
                + ": "
                + result.title()));
    Stream.concat(
            Stream.ofNullable(result.failure()),
            result.notes().stream().map(note -> "Skipped: " + note))
        .flatMap(String::lines)
        .forEach(line -> out.println("      " + TerminalText.harmless(line)));
  }

  /** Puts an error that ends the run into the report for a CI server. */
  public void addError(String message) {
    results.add(
        new TestResult("streamq", 1, "The tests can run", Duration.ZERO, message, List.of()));
  }

  public boolean hasPassed() {
    return failures(results) == 0;
  }

  public void printTotal() {
    out.printf("%n%d passed, %d failed.%n", results.size() - failures(results), failures(results));
  }

  /** Each file is a suite. */
  public void writeJunit(Path file) throws XMLStreamException {
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      try (Writer text = Files.newBufferedWriter(file)) {
        XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
        xml.writeStartDocument("UTF-8", "1.0");
        start("testsuites", "streamq", results, xml);
        for (Map.Entry<String, List<TestResult>> suite :
            results.stream()
                .collect(groupingBy(TestResult::file, LinkedHashMap::new, Collectors.toList()))
                .entrySet()) {
          start("testsuite", suite.getKey(), suite.getValue(), xml);
          for (TestResult result : suite.getValue()) {
            write(result, xml);
          }
          xml.writeEndElement();
        }
        xml.writeEndDocument();
        xml.flush();
      }
    } catch (IOException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "Cannot write " + file + ". Check that the path is that of a file which you may write.",
          e);
    }
  }

  private static void start(
      String element, String name, List<TestResult> results, XMLStreamWriter xml)
      throws XMLStreamException {
    xml.writeStartElement(element);
    xml.writeAttribute("name", inXml(name));
    xml.writeAttribute("tests", Integer.toString(results.size()));
    xml.writeAttribute("failures", Long.toString(failures(results)));
    xml.writeAttribute(
        "time",
        seconds(results.stream().map(TestResult::time).reduce(Duration.ZERO, Duration::plus)));
  }

  private static void write(TestResult result, XMLStreamWriter xml) throws XMLStreamException {
    xml.writeStartElement("testcase");
    xml.writeAttribute("name", inXml(result.title()));
    xml.writeAttribute("classname", inXml(result.file()));
    xml.writeAttribute("file", inXml(result.file()));
    xml.writeAttribute("line", Integer.toString(result.line()));
    xml.writeAttribute("time", seconds(result.time()));
    if (result.failure() != null) {
      xml.writeStartElement("failure");
      xml.writeAttribute("message", inXml(result.failure().lines().findFirst().orElse("")));
      xml.writeCharacters(inXml(placeOf(result) + ": " + result.failure()));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  /** XML cannot hold control characters, nor the last two of Unicode's first plane. */
  private static String inXml(String text) {
    return TerminalText.harmless(text).replaceAll("[\\x{FFFE}\\x{FFFF}\\p{Cs}]", "?");
  }

  private static String placeOf(TestResult result) {
    return result.file() + ":" + result.line();
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.3f", time.toMillis() / 1000.0);
  }

  private static long failures(List<TestResult> results) {
    return results.stream().filter(result -> result.failure() != null).count();
  }
}
