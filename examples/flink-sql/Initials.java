import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.flink.table.functions.ScalarFunction;

/** The function of own-function.sql. */
public class Initials extends ScalarFunction {
  public String eval(String words) {
    return words == null
        ? null
        : Arrays.stream(words.split(" "))
            .filter(word -> !word.isEmpty())
            .map(word -> Character.toString(word.codePointAt(0)))
            .collect(Collectors.joining());
  }
}
