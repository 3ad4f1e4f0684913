package dev.streamq.yql.plan;

/**
 * Does one thing for each kind of {@link Operation}. No method has a default, so that a new kind
 * does not compile until every visitor handles it.
 */
public interface PlanVisitor<R> {
  R scan(Operation.Scan scan);

  R tableRows(Operation.TableRows tableRows);

  R oneRow(Operation.OneRow oneRow);

  R filter(Operation.Filter filter);

  R project(Operation.Project project);

  R flatten(Operation.Flatten flatten);

  R union(Operation.Union union);

  R limit(Operation.Limit limit);

  R total(Operation.Total total);

  R join(Operation.Join join);

  R window(Operation.Window window);

  R writeTopic(Operation.WriteTopic writeTopic);

  R writeTable(Operation.WriteTable writeTable);
}
