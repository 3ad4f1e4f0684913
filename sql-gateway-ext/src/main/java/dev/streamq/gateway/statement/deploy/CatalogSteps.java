package dev.streamq.gateway.statement.deploy;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.gateway.registry.catalog.DraftStore;
import dev.streamq.gateway.registry.catalog.StoredObject;
import dev.streamq.gateway.statement.DraftSessions;
import dev.streamq.job.folder.Declaration;
import dev.streamq.job.folder.Folder;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.ScriptStatement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The steps for a folder's databases, tables, views and functions, which it tries on a draft of the
 * catalog.
 */
final class CatalogSteps {
  /**
   * Enough words to hold CREATE, the kind, IF NOT EXISTS, a three-part name with its dots, and the
   * word after the name.
   */
  private static final int MAX_WORDS = 11;

  private record Wanted(Declaration declaration, CatalogStore.Key key) {}

  private final CatalogStore stored;
  private final DraftStore draft;
  private final DraftSessions drafts;
  private final List<Step> steps = new ArrayList<>();

  CatalogSteps(CatalogStore stored, DraftSessions drafts, Folder folder) {
    this.stored = stored;
    this.draft = new DraftStore(stored);
    this.drafts = drafts;
    List<Wanted> waiting = new ArrayList<>();
    for (Declaration declaration : folder.catalog) {
      folder.check(
          declaration,
          () -> {
            CatalogStore.Key key = keyOf(declaration.statement());
            folder.requireOnce(
                key.family().name().toLowerCase(Locale.ROOT) + " " + nameOf(key), declaration);
            draft.put(key, null);
            waiting.add(new Wanted(declaration, key));
          });
    }
    // Databases come first and views last. A view's dependencies are not known in advance, so
    // failed statements are retried until a round makes no progress.
    waiting.sort(
        Comparator.comparing(
                (Wanted wanted) -> wanted.key().family() != CatalogStore.Family.DATABASE)
            .thenComparing(CatalogSteps::isView));
    Map<Wanted, String> failures = new LinkedHashMap<>();
    do {
      failures.clear();
    } while (waiting.removeIf(wanted -> attempt(wanted, failures)));
    folder.errors.addAll(failures.values());
  }

  /** Each comes after those that it needs. */
  List<Step> steps() {
    return steps;
  }

  /** The catalog as it will be after the steps. */
  CatalogStore draft() {
    return draft;
  }

  private static boolean isView(Wanted wanted) {
    return wanted.declaration().statement().firstWords(2).get(1).equalsIgnoreCase("VIEW");
  }

  private boolean attempt(Wanted wanted, Map<Wanted, String> failures) {
    try {
      steps.add(
          drafts.with(
              draft,
              session -> {
                wanted.declaration().prepare(session);
                Declaration.define(wanted.declaration().statement(), session);
                return step(wanted);
              }));
      return true;
    } catch (RuntimeException e) {
      draft.put(wanted.key(), null);
      failures.put(wanted, wanted.declaration().error(e));
      return false;
    }
  }

  /** Queries hold their own copies of what they use, so replacing an object disturbs none. */
  private Step step(Wanted wanted) {
    CatalogStore.Key key = wanted.key();
    StoredObject after =
        StoredObject.fromJson(
            draft
                .get(key)
                .orElseThrow(
                    () ->
                        StreamQException.invalid(
                            "This exists in every installation. Remove the statement.")));
    StoredObject before = stored.get(key).map(StoredObject::fromJson).orElse(null);
    String create = wanted.declaration().statement().text();
    boolean isDatabase = key.family() == CatalogStore.Family.DATABASE;
    String textBefore = "";
    if (before != null) {
      textBefore = isDatabase ? after.text() : before.text();
    }
    return Step.of(
        after.kind().toLowerCase(Locale.ROOT),
        nameOf(key),
        wanted.declaration(),
        textBefore,
        after.text(),
        before == null
            ? wanted.declaration().afterSetup(create)
            : wanted
                .declaration()
                .afterSetup(
                    "DROP "
                        + before.kind()
                        + " IF EXISTS "
                        + Quoting.name(key.database())
                        + "."
                        + Quoting.name(key.name()),
                    create));
  }

  private String nameOf(CatalogStore.Key key) {
    if (key.family() == CatalogStore.Family.DATABASE) {
      return key.database();
    }
    return key.database().equals(defaultPath().get(1))
        ? key.name()
        : key.database() + "." + key.name();
  }

  private CatalogStore.Key keyOf(ScriptStatement create) {
    List<String> words = create.firstWords(MAX_WORDS);
    String kind = words.get(1).toUpperCase(Locale.ROOT);
    CatalogStore.Family family =
        kind.equals("VIEW") ? CatalogStore.Family.TABLE : CatalogStore.Family.valueOf(kind);
    List<String> path = new ArrayList<>();
    int first = words.size() > 4 && words.get(2).equalsIgnoreCase("IF") ? 5 : 2;
    for (int at = first;
        at < words.size() && (at == first || words.get(at - 1).equals("."));
        at += 2) {
      path.add(words.get(at).replaceAll("^`|`$", "").replace("``", "`"));
    }
    int missing = (family == CatalogStore.Family.DATABASE ? 2 : 3) - path.size();
    path.addAll(0, defaultPath().subList(0, Math.max(0, Math.min(2, missing))));
    if (missing < 0 || missing > 2 || !path.get(0).equals(defaultPath().get(0))) {
      throw StreamQException.invalid(
          "A folder defines objects only in "
              + defaultPath().get(0)
              + ". Check the name, or make this one TEMPORARY.");
    }
    return CatalogStore.Key.of(family, path.get(1), path.size() > 2 ? path.get(2) : "");
  }

  private List<String> defaultPath() {
    return drafts
        .defaultPath()
        .orElseThrow(
            () ->
                StreamQException.invalid(
                    "This gateway's default catalog is not StreamQ's. Define the object there, or make it TEMPORARY."));
  }
}
