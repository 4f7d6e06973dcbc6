package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.query.internal.result.Fields;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.Analyst;
import io.zeph.server.QueryOutline;
import io.zeph.shared.ZephException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A query of a replay that the server has started. Its rows wait in Kafka until they are read. */
final class LaunchedQuery {
  private final LocalDeployment deployment;
  private final ReplayPlan.Launch launch;
  private final ReplayQuery query;
  private final TopicReader results;
  private final @Nullable String source;
  private long received;

  /** Launches it. The reader must be at the end of the query's topic. */
  LaunchedQuery(LocalDeployment deployment, ReplayPlan.Launch launch, TopicReader results) {
    this.deployment = deployment;
    this.launch = launch;
    this.results = results;
    query = launch.query();
    Analyst analyst = deployment.analyst();
    query.placing(
        () ->
            analyst.backfill(
                query.name(),
                query.statement().source(),
                query.launchedSql(),
                Instant.ofEpochMilli(launch.span().start()),
                Instant.ofEpochMilli(launch.span().end())));
    source = analyst.source(query.name()).map(QueryOutline::name).orElse(null);
    if (source == null && launch.due() == null) {
      throw new ZephException(
          "%s: the server did not derive %s from another query; read that one's rows with FROM instead"
              .formatted(query.place(), query.name()));
    }
  }

  /** The name of the query that feeds it, if one does. */
  Optional<String> source() {
    return Optional.ofNullable(source);
  }

  /** Null if another query feeds it. */
  @Nullable DueRows due() {
    return source == null ? launch.due() : null;
  }

  List<String> fields() {
    return query.fields(deployment.analyst(), isDerived());
  }

  /** Prints all rows in order, and also shows the observer those that are left out. */
  void print(ReplayOutput output, Consumer<byte[]> observer, Progress progress) {
    Consumer<byte[]> sink =
        row -> {
          byte[] opened = query.open(row);
          if (query.prints(opened) && isAskedFor(opened)) {
            progress.clear();
            output.print(opened);
          }
          observer.accept(opened);
        };
    output.begin(query.name());
    try {
      if (isDerived()) {
        readUntilFinished(sink, output);
      } else {
        readCounted(Objects.requireNonNull(due()), sink, output, progress);
      }
      progress.clear();
    } finally {
      output.end();
    }
  }

  private void readCounted(
      DueRows due, Consumer<byte[]> sink, ReplayOutput output, Progress progress) {
    long total = due.count();
    try (LongStream times = due.times()) {
      RowOrder order =
          new RowOrder(
              times.iterator(),
              query.givesSingleReadings() ? Row.TIME : Row.WINDOW_START,
              labelFields(),
              sink);
      deployment.await(
          "the query's rows",
          total,
          () -> {
            receive(order::add, output);
            return received;
          },
          progress);
      if (!order.isComplete()) {
        throw new ZephException("the results hold rows for other times than the query's");
      }
    }
  }

  /** Nobody knows how many rows a derived query has, but they are written in window order. */
  private void readUntilFinished(Consumer<byte[]> sink, ReplayOutput output) {
    List<byte[]> window = new ArrayList<>();
    List<String> labels = labelFields();
    Runnable passOn =
        () -> {
          RowOrder.inGroupOrder(window, labels).forEach(sink);
          window.clear();
        };
    Consumer<byte[]> collect =
        row -> {
          if (!window.isEmpty()
              && timeOf(row, Row.WINDOW_START) != timeOf(window.get(0), Row.WINDOW_START)) {
            passOn.run();
          }
          window.add(row);
        };
    deployment.await(
        "the query's rows",
        Long.MAX_VALUE,
        () -> {
          // Asked first, so that the end of the topic then lies after the last row.
          boolean finished = !deployment.analyst().isRunning(query.name());
          receive(collect, output);
          return finished && results.isAtEnd() ? Long.MAX_VALUE : received;
        });
    passOn.run();
  }

  private void receive(Consumer<byte[]> next, ReplayOutput output) {
    List<byte[]> rows = results.poll(query.name());
    rows.forEach(next);
    received += rows.size();
    output.flush();
  }

  private boolean isDerived() {
    return source != null || query.bound().windows().isHopping();
  }

  /** A source can run for longer than its own rows need. */
  private boolean isAskedFor(byte[] row) {
    return launch.due() == null
        || launch.due().period().equals(launch.period())
        || (timeOf(row, Row.WINDOW_START) >= launch.period().fromMillis()
            && timeOf(row, Row.WINDOW_END) <= launch.period().untilMillis());
  }

  /** A withheld row has the fields that name its group, and the fixed ones. */
  private List<String> labelFields() {
    if (isDerived()) {
      return query.bound().outputs().stream()
          .filter(
              field -> field instanceof OutputField.Label || field instanceof OutputField.Pseudonym)
          .map(OutputField::name)
          .toList();
    }
    BoundQuery own = query.bound().base();
    Set<String> fixed = Fields.fixed(own.disclosure().scope(), own.disclosure().noisy());
    return own.projection().withheld(Map.of(), launch.span(), "").values().keySet().stream()
        .filter(field -> !fixed.contains(field))
        .toList();
  }

  private static long timeOf(byte[] row, String field) {
    return Instant.parse(RowOrder.parse(row).path(field).asText()).toEpochMilli();
  }
}
