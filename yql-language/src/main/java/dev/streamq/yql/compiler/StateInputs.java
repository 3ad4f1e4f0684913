package dev.streamq.yql.compiler;

import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.StoredTable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an operation on which the state of a later window depends. Names, addresses and
 * waiting times are left out, so that changing them keeps the window's uid and so its state.
 * Nothing follows a write, so a write has no such parts.
 */
final class StateInputs implements PlanVisitor<List<Object>> {
  @Override
  public List<Object> scan(Operation.Scan scan) {
    Operation.Decoding decoding = scan.decoding();
    StoredTable table = decoding.table();
    return with(
        List.of(
            decoding.schema(),
            String.valueOf(table == null ? decoding.format() : table.path()),
            decoding.delimiter(),
            Stream.ofNullable(scan.time()).toList()),
        decoding.times(),
        decoding.key() == null ? null : decoding.key().schema());
  }

  @Override
  public List<Object> tableRows(Operation.TableRows tableRows) {
    return List.of(tableRows);
  }

  @Override
  public List<Object> oneRow(Operation.OneRow oneRow) {
    return List.of(oneRow);
  }

  @Override
  public List<Object> filter(Operation.Filter filter) {
    return List.of(filter);
  }

  @Override
  public List<Object> project(Operation.Project project) {
    return List.of(project.values());
  }

  @Override
  public List<Object> flatten(Operation.Flatten flatten) {
    return List.of(flatten);
  }

  @Override
  public List<Object> union(Operation.Union union) {
    return List.of(union);
  }

  @Override
  public List<Object> limit(Operation.Limit limit) {
    return List.of(limit);
  }

  @Override
  public List<Object> total(Operation.Total total) {
    return List.of(total);
  }

  @Override
  public List<Object> join(Operation.Join join) {
    StoredTable table = join.table();
    return List.of(
        join.kind(),
        table == null ? List.of() : table.path(),
        table == null ? List.of() : table.columns(),
        join.steps(),
        join.keys(),
        join.tableKeys(),
        join.any());
  }

  @Override
  public List<Object> window(Operation.Window window) {
    return with(
        List.of(window.keys(), window.aggregates(), window.hop(), window.length()),
        window.zone(),
        window.time());
  }

  @Override
  public List<Object> writeTopic(Operation.WriteTopic write) {
    return List.of();
  }

  @Override
  public List<Object> writeTable(Operation.WriteTable write) {
    return List.of();
  }

  /** A part that is null is left out, so that the plans which lack it keep their uids. */
  private static List<Object> with(List<Object> parts, @Nullable Object... more) {
    return Stream.concat(parts.stream(), Stream.of(more).filter(Objects::nonNull)).toList();
  }
}
