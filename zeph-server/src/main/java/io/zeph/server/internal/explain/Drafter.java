package io.zeph.server.internal.explain;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.explain.OwnerChoices.Terms;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proposes a first query for an attribute. It follows what owners have chosen, prefers noise, and
 * runs EXPLAIN on each attempt, so that it returns one that can be launched if there is any.
 */
final class Drafter {
  /** Each attempt plans the query, so only the most common terms get one. */
  private static final int MAX_TERMS = 4;

  /** A draft takes the finest window that can afford this, and never takes more. */
  private static final long AMPLE_MICROS = 1_000_000;

  private static final List<TimeLength> ROUND_WINDOWS =
      Stream.of("1m", "15m", "1h", "1d").map(text -> TimeLength.parse(text).orElseThrow()).toList();

  /** A budget for life is spread over this many windows. */
  private static final int WINDOWS_FOR_LIFE = 100;

  private static final int MAX_STEM = 50;

  private record Attempt(String sql, LaunchOutcome outcome, long lastingMicros) {}

  private final Explainer explainer;
  private final Catalog catalog;
  private final Schema schema;
  private final Attribute attribute;
  private final OwnerChoices choices;
  private final long now;

  Drafter(Explainer explainer, Catalog catalog, Schema schema, Attribute attribute, long now) {
    this.explainer = explainer;
    this.catalog = catalog;
    this.schema = schema;
    this.attribute = attribute;
    this.choices = explainer.choices(schema);
    this.now = now;
  }

  String draft() {
    String name = freeName();
    List<Attempt> attempts = new ArrayList<>();
    for (Terms terms : candidates()) {
      DraftText text = new DraftText(name, schema, attribute, withPredicate(terms));
      for (boolean noisy : noiseChoices(text.terms().choice())) {
        for (String selection : text.selections()) {
          Optional<Attempt> attempt = attempt(text, selection, noisy);
          attempt.ifPresent(attempts::add);
          LaunchOutcome outcome = attempt.map(Attempt::outcome).orElse(LaunchOutcome.REFUSED);
          if (outcome.compareTo(LaunchOutcome.UNCERTAIN) >= 0) {
            return attempt.orElseThrow().sql();
          }
          if (outcome != LaunchOutcome.REFUSED) {
            break;
          }
        }
      }
    }
    return attempts.stream()
        .reduce((best, next) -> next.outcome().compareTo(best.outcome()) > 0 ? next : best)
        .map(Attempt::sql)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "no simple query fits " + attribute.name() + "; write one in SQL"));
  }

  /** What owners chose or, if none shares the attribute, what the schema offers them. */
  private List<Terms> candidates() {
    List<Terms> chosen =
        choices.of(attribute.name()).stream()
            .sorted(
                Comparator.comparing((OwnerChoices.Count count) -> count.free() == 0)
                    .thenComparing(count -> count.terms().choice().budget() == null))
            .map(OwnerChoices.Count::terms)
            .limit(MAX_TERMS)
            .toList();
    if (!chosen.isEmpty()) {
      return chosen;
    }
    Choice any = choice(OptionKind.PUBLIC, tick(), Protocol.DEFAULT, null, Limits.NONE);
    return Stream.concat(offered().map(this::loosest), Stream.of(any))
        .limit(MAX_TERMS)
        .map(choice -> new Terms(choice, null))
        .toList();
  }

  /** A predicate reads another attribute, whose most common terms must be met as well. */
  private Terms withPredicate(Terms terms) {
    Choice own = terms.choice();
    if (own.approval() != null) {
      return terms;
    }
    Choice other =
        schema.predicates().stream()
            .filter(predicate -> predicate.name().equals(own.limits().onlyWhere()))
            .flatMap(predicate -> choices.of(predicate.attribute().name()).stream())
            .map(count -> count.terms().choice())
            .findFirst()
            .orElse(own);
    Choice stricter = other.kind().compareTo(own.kind()) > 0 ? other : own;
    TimeLength window = Collections.max(List.of(own.window(), other.window()));
    return new Terms(
        choice(stricter.kind(), window, stricter.protocol(), stricter.budget(), own.limits()),
        terms.recipient());
  }

  /** The options for the attribute, the most private first. */
  private Stream<PolicyOption> offered() {
    return schema.options().stream()
        .filter(option -> option.kind() != OptionKind.PRIVATE)
        .filter(option -> option.limits().containsKey(attribute.name()))
        .sorted(
            Comparator.comparing((PolicyOption option) -> option.kind().needsPopulation())
                .thenComparing(PolicyOption::kind)
                .reversed());
  }

  private Choice loosest(PolicyOption option) {
    return new Choice(
        attribute.name(),
        option.name(),
        option.kind(),
        0,
        option.windows().stream().min(Comparator.naturalOrder()).orElse(tick()),
        0,
        0,
        option.protocol(),
        option.budget(),
        Objects.requireNonNull(option.limits().get(attribute.name())),
        option.approval());
  }

  /** The size of the population is left out, since it does not shape a draft. */
  private Choice choice(
      OptionKind kind,
      TimeLength window,
      Protocol protocol,
      @Nullable Budget budget,
      Limits limits) {
    return new Choice(attribute.name(), "", kind, 0, window, 0, 0, protocol, budget, limits, null);
  }

  private List<Boolean> noiseChoices(Choice choice) {
    if (choice.budget() != null) {
      return List.of(true);
    }
    return choice.kind() == OptionKind.AGGREGATE
            && offered().anyMatch(each -> each.budget() != null)
        ? List.of(true, false)
        : List.of(false);
  }

  private Optional<Attempt> attempt(DraftText text, String selection, boolean noisy) {
    Choice choice = text.terms().choice();
    Budget budget = choice.budget();
    if (budget == null) {
      return explain(text.sql(selection, choice.window(), noisy ? AMPLE_MICROS : 0, Spans.NEVER));
    }
    boolean forLife = !budget.renews();
    List<TimeLength> windows = windows(choice, budget);
    Optional<Attempt> best = Optional.empty();
    for (TimeLength window :
        forLife ? windows.subList(windows.size() - 1, windows.size()) : windows) {
      long end = forLife ? window.startOf(window.indexAt(now) + WINDOWS_FOR_LIFE) : Spans.NEVER;
      long uses = forLife ? WINDOWS_FOR_LIFE : mostWindowsIn(budget.period(), window);
      long epsilon = rounded(Math.min(AMPLE_MICROS, budget.epsilonMicros() / uses));
      Optional<Attempt> attempt = explain(text.sql(selection, window, epsilon, end));
      long lasting = attempt.map(Attempt::lastingMicros).orElse(epsilon);
      if (lasting < epsilon) {
        epsilon = rounded(lasting);
        attempt = explain(text.sql(selection, window, epsilon, end));
      }
      if (best.isEmpty()
          || attempt.filter(each -> each.outcome() != LaunchOutcome.REFUSED).isPresent()) {
        best = attempt;
      }
      if (epsilon == AMPLE_MICROS) {
        break;
      }
    }
    return best;
  }

  /** The owners' window, and its round multiples up to the budget's period. */
  private static List<TimeLength> windows(Choice choice, Budget budget) {
    TimeLength finest = choice.window();
    Stream<TimeLength> coarser =
        ROUND_WINDOWS.stream()
            .filter(window -> !window.equals(finest) && window.isMultipleOf(finest))
            .filter(window -> !budget.renews() || window.compareTo(budget.period()) <= 0);
    return choice.protocol().fixesWindow()
        ? List.of(finest)
        : Stream.concat(Stream.of(finest), coarser).toList();
  }

  /** Empty if the schema lacks what the query needs, or its totals could overflow. */
  private Optional<Attempt> explain(String sql) {
    try {
      BoundQuery query = Binder.bind(Sql.parseQuery("draft", sql), List.of(schema));
      Explainer.Prediction prediction = explainer.predict(query);
      return Optional.of(new Attempt(sql, prediction.outcome(), prediction.lastingMicros()));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  private static long mostWindowsIn(TimeLength period, TimeLength window) {
    return period.isMonths() && window.isMonths()
        ? -Math.floorDiv(-period.amount(), window.amount())
        : -Math.floorDiv(-period.mostMillis(), window.leastMillis());
  }

  private TimeLength tick() {
    return TimeLength.ofMillis(schema.tickMillis());
  }

  private String freeName() {
    String letters = attribute.name().replaceAll("[^A-Za-z]", "");
    String stem =
        letters.isEmpty()
            ? "Stats"
            : letters.substring(0, 1).toUpperCase(Locale.ROOT)
                + letters.substring(1, Math.min(MAX_STEM, letters.length()))
                + "Stats";
    String name = stem;
    for (int i = 2; catalog.query(name).isPresent() || catalog.schema(name).isPresent(); i++) {
      name = stem + i;
    }
    return name;
  }

  /** Down to two digits. */
  private static long rounded(long micros) {
    return BigDecimal.valueOf(Math.max(1, micros))
        .round(new MathContext(2, RoundingMode.DOWN))
        .longValueExact();
  }
}
