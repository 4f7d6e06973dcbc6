package io.zeph.server;

import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.query.internal.sql.Sql;
import io.zeph.query.internal.sql.Statement;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogTables;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.explain.Explainer;
import io.zeph.server.internal.explain.ResultScan;
import io.zeph.server.internal.kafka.CatalogLink;
import io.zeph.server.internal.kafka.TopicRepair;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Registers schemas and runs statements against a deployment's policy manager. It holds the
 * service's key, so it belongs with the transformer's operator. It is thread-safe, and one thread's
 * statement does not hold up another's.
 *
 * <p>Its methods throw {@link InvalidInputException} for a wrong schema or statement, {@link
 * io.zeph.shared.PolicyRefusedException} for a query that no owner allows or whose attributes
 * another holds, and {@link ZephException} if Kafka or the transformer cannot be reached.
 */
public final class Analyst implements AutoCloseable {
  private static final List<String> PROPERTIES = List.of("property", "value");

  /** A plan has an entry for each stream, so their number at one time bounds the memory. */
  private static final int MAX_PLANNINGS = 16;

  private final Semaphore plannings = new Semaphore(MAX_PLANNINGS, true);
  private final TransformerConfig config;
  private final TopicSetup setup;
  private final ServiceContext service;
  private final CatalogLink link;

  private Analyst(TransformerConfig config) {
    this.config = config;
    this.setup = config.topicSetup();
    try {
      this.service = config.connect(setup);
      this.link = new CatalogLink(config.kafka(), service, new TopicRepair(setup));
    } catch (RuntimeException e) {
      setup.close();
      throw e;
    }
  }

  /** Connects to Kafka. The transformer may run in another process. */
  public static Analyst connect(TransformerConfig config) {
    return new Analyst(config);
  }

  /**
   * Registers a schema, or a later version of one.
   *
   * @param source what errors call the text, such as its file's name
   */
  public Answer registerSchema(String source, String yaml) {
    // The transformer checks it again, but could not name the file.
    Schema written = SchemaParser.parse(source, yaml);
    link.read(catalog -> catalog.defaultsFor(written.name())).apply(source, written);
    Binder.requireCallable(source, written);
    FunctionCheck.require(source, written);
    return message(link.submit(id -> new Command.RegisterSchema(id, yaml)));
  }

  /**
   * Runs statements in order. None runs unless all parse and all queries bind; after that, the
   * first that fails ends the call, and earlier ones stand.
   *
   * @param source what errors call the text, such as its file's name
   */
  public List<Answer> execute(String source, String sql) {
    List<Statement> statements = Sql.parse(source, sql);
    Map<String, Bound> earlier = new LinkedHashMap<>();
    List<Supplier<Answer>> steps = new ArrayList<>();
    statements.forEach(statement -> steps.add(prepare(statement, earlier)));
    return steps.stream().map(Supplier::get).toList();
  }

  /** As EXPLAIN, for a text that must be one query, so that it can launch nothing. */
  public Answer explain(String source, String sql) {
    Statement.Query query = Sql.parseQuery(source, sql);
    List<List<String>> rows =
        new ArrayList<>(prepare(new Statement.Explain(query), Map.of()).get().rows());
    if (query.name() != null) {
      rows.add(0, List.of("name", query.name()));
    }
    return new Answer("", PROPERTIES, rows);
  }

  /**
   * Launches one query under a name, for the windows that overlap a time and that its own
   * START_TIME and END_TIME allow.
   *
   * @param until exclusive
   */
  public Answer backfill(String name, String source, String sql, Instant from, Instant until) {
    Bound query = bind(Sql.parseQuery(source, sql), Map.of());
    Period wanted = Period.covering(query, from.toEpochMilli(), until.toEpochMilli());
    return launch(Names.require("query", name), query, wanted);
  }

  /** The number of streams that the policy manager knows, over all schemas. */
  public int streamCount() {
    return link.read(Catalog::streamCount);
  }

  /** Whether a query has windows still to write. */
  public boolean isRunning(String query) {
    return latest(query).filter(each -> each.state() == CatalogEntry.State.RUNNING).isPresent();
  }

  /** The topic that a query's rows go to, keyed by the query's name. */
  public Optional<String> resultTopic(String query) {
    return latest(query).map(this::topicOf);
  }

  /** The text of a schema's latest version. */
  public Optional<String> schema(String name) {
    return schemaNamed(name).map(Schema::yaml);
  }

  /** What owners allow for each attribute of a schema. It plans the schema's running queries. */
  public Optional<List<AttributeChoices>> choices(String schema) {
    return schemaNamed(schema)
        .map(found -> Outlines.choices(found, planned(explainer -> explainer.choices(found))));
  }

  /**
   * A query to start from, under the terms that owners have chosen for an attribute, and with an
   * epsilon for which their budgets last. It can be launched unless the attribute is private or
   * held by another query.
   *
   * @return empty if there is no such schema or attribute
   */
  public Optional<String> draft(String schema, String attribute) {
    return schemaNamed(schema)
        .flatMap(
            found ->
                found
                    .attribute(attribute)
                    .map(wanted -> planned(explainer -> explainer.draft(found, wanted))));
  }

  /** The launches of queries under a name, the latest first. Other methods mean the latest. */
  public List<QueryOutline.Launch> launches(String query) {
    return link.read(
        catalog ->
            catalog.launches(query).stream()
                .map(each -> Outlines.launch(each, catalog.endOf(each)))
                .toList());
  }

  /**
   * The launch that a query is derived from. Empty if it asks controllers itself, or there is no
   * such query.
   */
  public Optional<QueryOutline> source(String query) {
    return latest(query)
        .flatMap(each -> link.read(catalog -> catalog.sourceOf(each)))
        .map(this::outline);
  }

  /** A query's state, and the shape of its rows. */
  public Optional<QueryOutline> outline(String query) {
    return latest(query).map(this::outline);
  }

  /** The same for one of the {@link #launches}. */
  public Optional<QueryOutline> outline(String query, long launch) {
    return find(query, launch).map(this::outline);
  }

  /**
   * The groups that a query would have if it were planned now, which takes as long as EXPLAIN. A
   * derived query has those of its source.
   */
  public Optional<List<QueryOutline.Population>> populations(String query) {
    return latest(query)
        .map(each -> Outlines.populations(planned(explainer -> explainer.currentPlan(each))));
  }

  /** The Avro schema of a query's rows, as JSON. */
  public Optional<String> avroSchema(String query) {
    return latest(query).map(this::avroSchema);
  }

  /** The same for one of the {@link #launches}. */
  public Optional<String> avroSchema(String query, long launch) {
    return find(query, launch).map(this::avroSchema);
  }

  @Override
  public void close() {
    setup.close();
    link.close();
  }

  /** Takes the queries of earlier statements, which FROM can name, and adds to them. */
  private Supplier<Answer> prepare(Statement statement, Map<String, Bound> earlier) {
    if (statement instanceof Statement.Query query) {
      Bound bound = bind(query, earlier);
      String name = query.name();
      if (name == null) {
        throw new InvalidInputException(
            query.source(),
            query.line(),
            query.column(),
            "a running query needs a name: write CREATE STREAM name AS before SELECT");
      }
      earlier.put(name, bound);
      return () -> launch(name, bound, Period.of(bound, now()));
    }
    if (statement instanceof Statement.Explain explain) {
      Bound bound = bind(explain.query(), earlier);
      return () -> new Answer("", PROPERTIES, planned(explainer -> explainer.explain(bound)));
    }
    if (statement instanceof Statement.Describe describe) {
      return () -> describe(describe.name());
    }
    if (statement instanceof Statement.Ignored ignored) {
      return () -> message(ignored.notice());
    }
    if (statement instanceof Statement.Terminate terminate) {
      return () -> message(link.submit(id -> new Command.Terminate(id, terminate.name())));
    }
    if (statement instanceof Statement.Retry retry) {
      return () -> retry(retry);
    }
    return statement instanceof Statement.ShowStreams
        ? () -> new Answer("", CatalogTables.STREAMS, link.read(CatalogTables::streams))
        : () ->
            new Answer(
                "",
                CatalogTables.QUERIES,
                link.read(catalog -> CatalogTables.queries(catalog, service)));
  }

  private Answer launch(String name, Bound query, Period period) {
    LaunchCheck.require(query, period);
    if (query instanceof BoundQuery own) {
      LaunchCheck.requireFewPastWindows(own, period, now());
    }
    String topic = ServerOutbox.resultTopic(service.topics(), name, query);
    LaunchCheck.requireResultTopic(service.topics(), topic);
    setup.ensureResultTopic(topic);
    QuerySource source = new QuerySource(query.sql(), query.schema().yaml());
    return message(link.submit(id -> new Command.Launch(id, name, source, period)));
  }

  private Answer retry(Statement.Retry retry) {
    Optional<CatalogEntry.Query> found = latest(retry.name());
    if (found.isEmpty()) {
      List<String> known =
          link.read(catalog -> catalog.queries().stream().map(CatalogEntry.Query::name).toList());
      throw new InvalidInputException(Suggestions.unknown("query", retry.name(), known));
    }
    Bound query = bound(found.get());
    ZoneId zone = ZoneId.of(query.windows().step().zone());
    long from = retry.from().millis(zone);
    long until = retry.to().millis(zone);
    if (from >= until) {
      throw retry.to().error("TO must be later than FROM");
    }
    Period period = Period.covering(query, from, until);
    if (period.isEmpty()) {
      throw retry.from().error("no window of this time lies between START_TIME and END_TIME");
    }
    return message(link.submit(id -> new Command.Retry(id, found.get().name(), period)));
  }

  private Answer describe(String name) {
    Catalog catalog = link.snapshot();
    Optional<Catalog.Versioned> schema = catalog.schema(name);
    if (schema.isPresent()) {
      return new Answer("", CatalogTables.SCHEMA, CatalogTables.schema(schema.get().schema()));
    }
    Optional<CatalogEntry.Query> query = catalog.query(name);
    if (query.isEmpty()) {
      List<String> known = new ArrayList<>();
      catalog.schemas().forEach(each -> known.add(each.name()));
      catalog.queries().forEach(each -> known.add(each.name()));
      throw new InvalidInputException(Suggestions.unknown("schema or query", name, known));
    }
    List<List<String>> rows = planned(explainer -> explainer.describe(query.get()));
    String state = query.get().state().name().toLowerCase(Locale.ROOT);
    return new Answer("Query %s is %s.".formatted(query.get().name(), state), PROPERTIES, rows);
  }

  private <T> T planned(Function<Explainer, T> question) {
    plannings.acquireUninterruptibly();
    try {
      Catalog catalog = link.snapshot();
      return question.apply(
          new Explainer(service, catalog, new ResultScan(config.kafka(), service, catalog), now()));
    } finally {
      plannings.release();
    }
  }

  private Bound bind(Statement.Query query, Map<String, Bound> earlier) {
    return link.read(
        catalog -> {
          NamedQueries queries = lineages(catalog).named();
          for (Map.Entry<String, Bound> each : earlier.entrySet()) {
            queries = queries.with(each.getKey(), each.getValue());
          }
          return Binder.bind(query, catalog.schemas(), queries);
        });
  }

  private Optional<Schema> schemaNamed(String name) {
    return link.read(catalog -> catalog.schema(name)).map(Catalog.Versioned::schema);
  }

  private Optional<CatalogEntry.Query> latest(String name) {
    return link.read(catalog -> catalog.query(name));
  }

  private Optional<CatalogEntry.Query> find(String name, long launch) {
    return link.read(catalog -> catalog.launches(name)).stream()
        .filter(each -> each.launch() == launch)
        .findFirst();
  }

  private QueryOutline outline(CatalogEntry.Query query) {
    return link.read(catalog -> Outlines.of(query, catalog, service));
  }

  private String avroSchema(CatalogEntry.Query query) {
    return link.read(catalog -> lineages(catalog).derivation(query))
        .map(derivation -> derivation.shape().avroSchema())
        .orElseGet(() -> bound(query).base().projection().avroSchema())
        .toString();
  }

  private String topicOf(CatalogEntry.Query query) {
    return ServerOutbox.resultTopic(service.topics(), query.name(), bound(query));
  }

  private Bound bound(CatalogEntry.Query query) {
    return link.read(catalog -> lineages(catalog).bound(query));
  }

  private Lineages lineages(Catalog catalog) {
    return new Lineages(catalog, service.queries());
  }

  private long now() {
    return config.clock().millis();
  }

  private static Answer message(String text) {
    return new Answer(text, List.of(), List.of());
  }
}
