package dev.streamq.runtime.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.streamq.runtime.format.ColumnNames;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Each message is a Parquet file. */
public record ParquetFormat(Type schema, TimeSpelling times) implements RowFormat {
  private static final String MAGIC = "PAR1";
  private static final int TRAILER = Integer.BYTES + MAGIC.length();

  @Override
  public void decode(byte[] message, Consumer<@Nullable Object[]> rows) {
    withFooter(message, footer -> read(message, footer, rows));
  }

  public static boolean isParquet(byte[] message) {
    return message.length >= TRAILER + MAGIC.length()
        && new String(message, message.length - MAGIC.length(), MAGIC.length(), ISO_8859_1)
            .equals(MAGIC);
  }

  /** A Struct of the file's own columns. */
  public static Type typeOf(byte[] message) {
    List<Type> found = new ArrayList<>(1);
    withFooter(
        message,
        footer ->
            found.add(
                ParquetColumn.read(footer.getSchema().iterator(), 0, TimeSpelling.ISO).members()));
    return found.get(0);
  }

  private static void withFooter(
      byte[] message, Consumer<org.apache.parquet.format.FileMetaData> work) {
    int end = message.length;
    if (!isParquet(message)) {
      throw new BadValueException(
          "It is no whole, unencrypted Parquet file: it does not end with " + MAGIC);
    }
    try {
      int length = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN).getInt(end - TRAILER);
      byte[] footer =
          Arrays.copyOfRange(
              message, Objects.checkIndex(end - TRAILER - length, end), end - TRAILER);
      work.accept(
          org.apache.parquet.format.Util.readFileMetaData(new ByteArrayInputStream(footer), end));
    } catch (BadValueException e) {
      throw e;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new BadValueException(
          "The Parquet file is damaged: " + Texts.quote(String.valueOf(e.getMessage())));
    }
  }

  private void read(
      byte[] file,
      org.apache.parquet.format.FileMetaData footer,
      Consumer<@Nullable Object[]> rows) {
    ParquetColumn all = ParquetColumn.read(footer.getSchema().iterator(), 0, times);
    ParquetColumn declared =
        new ParquetColumn(
            all.element(),
            IntStream.of(all.places(schema))
                .filter(place -> place != ColumnNames.ABSENT)
                .mapToObj(all.children()::get)
                .toList(),
            times);
    MessageType layout =
        new MessageType("row", declared.children().stream().map(ParquetColumn::layout).toList());
    Function<Group, Object[]> values = declared.struct(schema);
    ParquetPages.Allowance allowance = new ParquetPages.Allowance();
    for (RowGroup group : footer.getRow_groups()) {
      if (group.getNum_rows() > 0) {
        allowance.take(0, group.getNum_rows());
        org.apache.parquet.io.RecordReader<Group> reader =
            new ColumnIOFactory(footer.getCreated_by())
                .getColumnIO(layout)
                .getRecordReader(
                    new ParquetPages(file, group, allowance), new GroupRecordConverter(layout));
        for (long left = group.getNum_rows(); left > 0; left--) {
          rows.accept(values.apply(reader.read()));
        }
      }
    }
  }
}
