package io.zeph.tests.oracle;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query that can be derived, spelled both for Zeph and for SQLite. Its first field is a sum
 * called {@code total}, which other queries can read.
 *
 * @param source the query whose rows it reads, or null if it reads the schema
 * @param where a condition on groups
 * @param above reads only rows whose total is greater, if it is not null
 * @param having a condition, or null
 * @param past whether it is launched in the middle of the run, with a START_TIME
 */
record RandomQuery(
    String name,
    @Nullable RandomQuery source,
    Step step,
    int steps,
    List<String> groups,
    List<Term> fields,
    String where,
    @Nullable Integer above,
    @Nullable Term having,
    boolean changes,
    boolean past) {
  static final List<String> GROUPS = List.of("region", "tariff");

  record Term(String zeph, String sqlite) {
    Term(String both) {
      this(both, both);
    }
  }

  // For SQLite, wh is null in a suppressed cell, counted is not, and zero is 0 in an open cell.
  private static final String SUM = "SUM(COALESCE(wh, zero))";
  private static final String SPREAD = "(COUNT(wh) * SUM(wh * wh) - SUM(wh) * SUM(wh)) * 1.0";
  private static final Term COUNT = new Term("COUNT(wh)", "COUNT(counted)");

  private static final List<Term> OF_READINGS =
      List.of(
          COUNT,
          new Term("AVG(wh)"),
          new Term("VAR_POP(wh)", SPREAD + " / COUNT(wh) / COUNT(wh)"),
          new Term("STDDEV_SAMP(wh)", "sqrt(" + SPREAD + " / COUNT(wh) / (COUNT(wh) - 1))"),
          new Term("MIN(wh)", "MIN(wh) / 25 * 25"),
          new Term("SUM(wh) / 1000", SUM + " / 1000.0"),
          new Term("SUM(wh) / COUNT(wh)", SUM + " * 1.0 / COUNT(counted)"),
          new Term("ABS(50 - AVG(wh)) * 2"),
          new Term("ROUND(SUM(wh) / 8)", "ROUND(" + SUM + " / 8.0)"),
          new Term("CASE WHEN AVG(wh) > 50 THEN 1 WHEN AVG(wh) <= 50 THEN -1 END"));
  private static final List<Term> READINGS_HAVING =
      List.of(
          new Term("AVG(wh) > 49"),
          new Term("AVG(wh) NOT BETWEEN 48 AND 52"),
          new Term("COUNT(wh) > 8", "COUNT(counted) > 8"));
  private static final List<Term> OF_ROWS =
      List.of(
          new Term("MAX(total)"),
          new Term("AVG(total)"),
          new Term("COUNT(total)"),
          new Term("MAX(total) - MIN(total)"));
  private static final List<Term> ROWS_HAVING =
      List.of(new Term("MAX(total) > 300"), new Term("COUNT(total) > 1"));
  private static final List<String> FILTERS =
      List.of(
          "region = 'north'",
          "region LIKE 's%'",
          "tariff <> 'flat'",
          "tariff IN ('flat', 'other')",
          "region = 'south' OR tariff = 'night'");

  /** The query that runs the protocol. */
  static RandomQuery first(Step step) {
    List<Term> fields =
        List.of(
            new Term("SUM(wh)", SUM),
            COUNT,
            OF_READINGS.get(2),
            new Term("MIN(wh)", "MIN(wh) / 25 * 25"));
    return new RandomQuery("q", null, step, 1, GROUPS, fields, "", null, null, false, false);
  }

  /** Reads the totals or the rows of the first of some queries, or the rows of another. */
  static RandomQuery next(Random random, List<RandomQuery> earlier, long runHours) {
    RandomQuery source = random.nextInt(5) < 2 ? pick(random, earlier) : null;
    RandomQuery base = source == null ? earlier.get(0) : source;
    List<Step> fitting =
        base.step.coarser().stream().filter(each -> 2L * each.leastHours() <= runHours).toList();
    // Each unit is as likely as another, although there are more sizes in hours.
    Step.Unit unit = pick(random, fitting.stream().map(Step::unit).distinct().toList());
    Step step = pick(random, fitting.stream().filter(each -> each.unit() == unit).toList());
    List<Term> fields = new ArrayList<>();
    fields.add(source == null ? base.fields.get(0) : new Term("SUM(total)"));
    for (int i = random.nextInt(4); i > 0; i--) {
      fields.add(pick(random, source == null ? OF_READINGS : OF_ROWS));
    }
    return new RandomQuery(
        "d" + earlier.size(),
        source,
        step,
        random.nextInt(3) == 0 ? 2 + random.nextInt(3) : 1,
        base.groups.stream().filter(each -> random.nextInt(3) > 0).toList(),
        fields,
        base.groups.equals(GROUPS) && random.nextInt(3) == 0 ? pick(random, FILTERS) : "",
        source != null && random.nextInt(3) == 0 ? random.nextInt(600) : null,
        random.nextInt(3) == 0
            ? pick(random, source == null ? READINGS_HAVING : ROWS_HAVING)
            : null,
        random.nextInt(4) == 0,
        base.past || random.nextInt(3) == 0);
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static String fieldName(int index) {
    return index == 0 ? "total" : "f" + index;
  }

  /** Whether a suppressed cell gives it something: the count, which is published. */
  boolean counts() {
    return Stream.concat(fields.stream(), Stream.ofNullable(having))
        .anyMatch(term -> term.sqlite().contains("counted"));
  }

  String sql(Instant start) {
    List<String> select = new ArrayList<>(groups);
    for (int i = 0; i < fields.size(); i++) {
      select.add(fields.get(i).zeph() + " AS " + fieldName(i));
    }
    List<String> conditions = new ArrayList<>();
    if (!where.isEmpty()) {
      conditions.add("(" + where + ")");
    }
    if (above != null) {
      conditions.add("total > " + above);
    }
    return "CREATE STREAM %s WITH (TIME_ZONE = '%s'%s) AS SELECT %s FROM %s %s%s%s%s%s"
        .formatted(
            name,
            step.zone(),
            past ? ", START_TIME = '%s'".formatted(start) : "",
            String.join(", ", select),
            source == null ? "Meter" : source.name,
            step.clause(steps),
            conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions),
            groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups),
            having == null ? "" : " HAVING " + having.zeph(),
            changes ? " EMIT CHANGES" : "");
  }
}
