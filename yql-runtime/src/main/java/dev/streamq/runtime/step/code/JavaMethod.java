package dev.streamq.runtime.step.code;

import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.value.row.Row;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.commons.compiler.InternalCompilerException;
import org.codehaus.janino.ClassBodyEvaluator;
import org.codehaus.janino.util.ClassFile;

/**
 * The body of one generated {@link Evaluator#eval}, as it is written. All that comes from a query
 * is handed to it as an object, and so never becomes source text.
 */
final class JavaMethod {
  /** The JVM never compiles a longer method, which would then be slower than the interpreter. */
  private static final int MAX_BYTECODE = 8000;

  private static final int MAX_SOURCE = 100_000;

  /** The code would be too long to be of use. */
  static final class TooLongException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Janino or the JVM does not take the code, as when it is beyond their own limits. */
  static final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RefusedException(Throwable cause) {
      super(cause);
    }
  }

  private final List<Object> constants = new ArrayList<>();
  private final StringBuilder fields = new StringBuilder();
  private final StringBuilder assignments = new StringBuilder();
  private final StringBuilder body = new StringBuilder();
  private int names;

  static String requireShort(String code) {
    if (code.length() > MAX_SOURCE) {
      throw new TooLongException();
    }
    return code;
  }

  /** The field that holds the value. A primitive {@code type} takes its box. */
  String constant(Class<?> type, Object value) {
    String field = name("constant");
    String box = (type.isPrimitive() ? value.getClass() : type).getCanonicalName();
    fields.append("private final %s %s;\n".formatted(type.getCanonicalName(), field));
    assignments.append(field + " = (" + box + ") constants[" + constants.size() + "];\n");
    constants.add(value);
    return field;
  }

  /** Declares a local variable, and returns its name. */
  String variable(Class<?> type, String value) {
    String variable = name("v");
    line(type.getCanonicalName() + " " + variable + " = " + value + ";");
    return variable;
  }

  String name(String prefix) {
    return prefix + names++;
  }

  void line(String code) {
    if (body.append(code).append('\n').length() > MAX_SOURCE) {
      throw new TooLongException();
    }
  }

  String source() {
    return """
        %s
        public Query(Object[] constants) {
        %s}

        public Object eval(%s row) {
        %s}
        """
        .formatted(fields, assignments, Row.class.getName(), body);
  }

  /** The class has a loader of its own, so it is unloaded when the evaluator is no longer used. */
  Evaluator compile() {
    ClassBodyEvaluator compiler = new ClassBodyEvaluator();
    compiler.setParentClassLoader(GeneratedEvaluator.class.getClassLoader());
    compiler.setClassName("Query");
    compiler.setExtendedClass(GeneratedEvaluator.class);
    try {
      compiler.cook(source());
      if (bytecodeSize(compiler.getBytecodes().values().iterator().next()) >= MAX_BYTECODE) {
        throw new TooLongException();
      }
      return (Evaluator)
          compiler
              .getClazz()
              .getConstructor(Object[].class)
              .newInstance((Object) constants.toArray());
    } catch (CompileException
        | InternalCompilerException
        | ReflectiveOperationException
        | IOException
        | LinkageError
        | StackOverflowError e) {
      throw new RefusedException(e);
    }
  }

  private static int bytecodeSize(byte[] compiled) throws IOException {
    return new ClassFile(new ByteArrayInputStream(compiled))
        .methodInfos.stream()
            .filter(method -> method.getName().equals("eval"))
            .flatMap(method -> Stream.of(method.getAttributes()))
            .mapToInt(part -> part instanceof ClassFile.CodeAttribute own ? own.code.length : 0)
            .sum();
  }
}
