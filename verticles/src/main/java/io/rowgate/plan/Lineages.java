package io.rowgate.plan;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rowgate.config.ProtectedColumns;
import io.rowgate.plan.Lineage.Relative;
import io.rowgate.plan.Lineage.Repeat;
import io.rowgate.schema.Column;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.SideEffects.ForeignKey;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Works out the {@link Lineage} of one datasource's tables, as its schema changes. Only tables with
 * a protected column are remembered. For one thread at a time.
 */
final class Lineages {
  /** Of the tables that came after the start and have gone again. */
  static final int MOST_GONE = 1000;

  /** Past this, a history keeps only one of the passing names that each shape has had. */
  static final int LONGEST_HISTORY = 16;

  private static final Pattern WORD = Pattern.compile("\\p{L}+|\\p{N}+");

  /** A table's name, and those of its columns in lower case. */
  private record TableColumns(String table, Set<String> columns) {}

  private record ColumnName(String table, String column) {}

  private final Set<String> watched;

  /** By the name of a table: the shapes that it has had, under earlier names too. */
  private final Map<String, Set<TableColumns>> history = new HashMap<>();

  /** By name in lower case: each table's last shape, which its copies need after it has gone. */
  private final Map<String, TableColumns> latest = new HashMap<>();

  /** By the name of a column: the protected ones that it repeats, or once did, in any table. */
  private final Map<String, Set<String>> sources = new HashMap<>();

  /** By the name of a table that shows other tables' rows: those tables. */
  private final Map<String, Set<String>> indexed = new HashMap<>();

  /** The tables that have a history and no longer exist, in the order in which they went. */
  private final Set<String> gone = new LinkedHashSet<>();

  /** Those that have lacked a protected column. The change log may still have their rows. */
  private final Set<String> suspects = new HashSet<>();

  /** The tables of the first schema, which are all that a protection can spell out. */
  private Set<String> initial = Set.of();

  private Set<String> tableNames = Set.of();
  private SideEffects sideEffects = new SideEffects(List.of(), List.of());

  Lineages(ProtectedColumns names) {
    watched = new HashSet<>(names.hidden());
    watched.addAll(names.ruled());
  }

  void follow(Schema schema) {
    if (watched.isEmpty()) {
      return;
    }
    followRenames(schema);
    tableNames.stream().filter(history::containsKey).forEach(gone::add);
    tableNames = Set.copyOf(schema.tableNames());
    initial = initial.isEmpty() ? tableNames : initial;
    sideEffects = schema.sideEffects();
    indexed.clear();
    schema.tables().forEach(this::note);
    forgetOldest(schema);
  }

  Lineage of(Table table) {
    if (watched.isEmpty()) {
      return Lineage.NONE;
    }
    Set<Repeat> repeats = new HashSet<>();
    for (Column column : table.columns()) {
      for (ColumnName parent : parentsOf(table.name(), column.name())) {
        repeats.add(new Repeat(column.name(), parent.column, parent.table));
      }
      for (String source : sources.getOrDefault(lower(column.name()), Set.of())) {
        repeats.add(new Repeat(column.name(), source, null));
      }
    }
    TableColumns shape = shapeOf(table);
    Set<TableColumns> originals = originalsOf(shape);
    Set<String> names = originals.stream().map(TableColumns::table).collect(toSet());
    List<Relative> relatives = relativesOf(shape, originals);
    if (!relatives.isEmpty()) {
      suspects.add(table.name());
      suspects.addAll(names);
    }
    return new Lineage(names, relatives, repeats, sideEffects.foreignKeysOf(table.name()));
  }

  /** A table that comes as another goes, and is like it, takes over its history. */
  private void followRenames(Schema schema) {
    // Thousands of tables may be alike, and one of each shape will do.
    Collection<TableColumns> left =
        latest.values().stream()
            .filter(shape -> tableNames.contains(shape.table) && schema.table(shape.table) == null)
            .collect(toMap(TableColumns::columns, shape -> shape, (one, alike) -> one))
            .values();
    for (Table table : schema.tables()) {
      if (!left.isEmpty() && !tableNames.contains(table.name())) {
        TableColumns now = shapeOf(table);
        left.stream()
            .filter(earlier -> resembles(now, earlier))
            .forEach(earlier -> inherit(table.name(), earlier.table));
      }
    }
  }

  /** Tables that are rotated, as by the day, would otherwise each list all those before them. */
  private void inherit(String heir, String earlier) {
    Set<TableColumns> shapes = historyOf(heir);
    shapes.addAll(historyOf(earlier));
    if (shapes.size() > LONGEST_HISTORY) {
      Set<Set<String>> seen = new HashSet<>();
      shapes.removeIf(
          shape ->
              !seen.add(shape.columns)
                  && !initial.contains(shape.table)
                  && !shape.table.equals(heir));
    }
  }

  /** Bounds the memory of dropped tables, but keeps those that an existing table derives from. */
  private void forgetOldest(Schema schema) {
    gone.removeIf(
        name -> tableNames.contains(name) || initial.contains(name) || suspects.contains(name));
    if (gone.size() <= MOST_GONE) {
      return;
    }
    Set<String> needed = new HashSet<>();
    indexed.values().forEach(needed::addAll);
    for (Table table : schema.tables()) {
      originalsOf(shapeOf(table)).forEach(original -> needed.add(original.table));
    }
    for (Iterator<String> oldest = gone.iterator(); oldest.hasNext() && gone.size() > MOST_GONE; ) {
      String name = oldest.next();
      if (!needed.contains(name)) {
        oldest.remove();
        history.remove(name);
        latest.computeIfPresent(
            lower(name), (same, shape) -> shape.table.equals(name) ? null : shape);
      }
    }
  }

  private void note(Table table) {
    if (!table.detail().sources().isEmpty()) {
      indexed.put(table.name(), table.detail().sources());
    }
    for (Column column : table.columns()) {
      parentsOf(table.name(), column.name())
          .forEach(parent -> noteRepeat(column.name(), parent.column));
      if (watched.contains(lower(column.name()))) {
        TableColumns shape = shapeOf(table);
        latest.put(lower(table.name()), shape);
        historyOf(table.name()).add(shape);
        table.expressions().withDerived(List.of(column.name())).stream()
            .filter(derived -> !derived.equals(column.name()))
            .forEach(derived -> noteRepeat(derived, column.name()));
      }
    }
  }

  private void noteRepeat(String column, String source) {
    sources.computeIfAbsent(lower(column), name -> new HashSet<>()).add(source);
  }

  /** The protected columns that a column refers to, through any number of foreign keys. */
  private Set<ColumnName> parentsOf(String table, String column) {
    List<ColumnName> chain = new ArrayList<>(List.of(new ColumnName(table, column)));
    for (int i = 0; i < chain.size(); i++) {
      for (ForeignKey key : sideEffects.foreignKeysOf(chain.get(i).table)) {
        int part = key.childColumns().indexOf(chain.get(i).column);
        if (part >= 0 && part < key.parentColumns().size()) {
          ColumnName parent = new ColumnName(key.parent(), key.parentColumns().get(part));
          if (!chain.contains(parent)) {
            chain.add(parent);
          }
        }
      }
    }
    return chain.stream().skip(1).filter(p -> watched.contains(lower(p.column))).collect(toSet());
  }

  private Set<TableColumns> originalsOf(TableColumns shape) {
    Set<TableColumns> shapes = new LinkedHashSet<>(history.getOrDefault(shape.table, Set.of()));
    for (String name : namesWithin(lower(shape.table))) {
      TableColumns original = latest.get(name);
      if (original != null && resembles(shape, original)) {
        shapes.add(original);
      }
    }
    List<String> chain = new ArrayList<>(List.of(shape.table));
    for (int i = 0; i < chain.size(); i++) {
      for (String source : indexed.getOrDefault(chain.get(i), Set.of())) {
        if (!chain.contains(source)) {
          chain.add(source);
          shapes.addAll(history.getOrDefault(source, Set.of()));
        }
      }
    }
    return shapes;
  }

  private List<Relative> relativesOf(TableColumns shape, Set<TableColumns> originals) {
    List<Relative> relatives = new ArrayList<>();
    for (TableColumns other : originals) {
      boolean replaced = !other.columns.containsAll(shape.columns);
      other.columns.stream()
          .filter(column -> watched.contains(column) && !shape.columns.contains(column))
          .forEach(lost -> relatives.add(new Relative(other.table, lost, replaced)));
    }
    return relatives;
  }

  /** Migration tools put words around the name: {@code _orders_gho}, {@code new__orders}. */
  private static List<String> namesWithin(String name) {
    var words = WORD.matcher(name).results().toList();
    List<String> names = new ArrayList<>();
    for (int first = 0; first < words.size(); first++) {
      for (int last = first; last < words.size(); last++) {
        names.add(name.substring(words.get(first).start(), words.get(last).end()));
      }
    }
    return names;
  }

  /** Whether they share most of the columns that they could, given that one has been renamed. */
  private static boolean resembles(TableColumns copy, TableColumns original) {
    long shared = copy.columns.stream().filter(original.columns::contains).count();
    return 2 * shared > Math.min(copy.columns.size(), original.columns.size() - 1);
  }

  private Set<TableColumns> historyOf(String table) {
    return history.computeIfAbsent(table, name -> new LinkedHashSet<>());
  }

  private static TableColumns shapeOf(Table table) {
    return new TableColumns(
        table.name(),
        Set.copyOf(table.columns().stream().map(column -> lower(column.name())).toList()));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
