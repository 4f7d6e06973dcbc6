package io.zeph.server;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.Entry;
import io.zeph.server.internal.catalog.Listings;
import io.zeph.server.internal.kafka.CatalogLink;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.message.QuerySource;
import io.zeph.server.internal.planner.Admission;
import io.zeph.server.internal.planner.Explanation;
import io.zeph.server.internal.planner.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.Service;
import io.zeph.server.internal.sql.Binder;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.server.internal.sql.Sql;
import io.zeph.server.internal.sql.Statement;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Names;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Registers schemas and runs statements against a deployment's policy manager. It holds the
 * service's key, so it belongs with the transformer's operator. It is thread-safe.
 *
 * <p>Its methods throw {@link InvalidInputException} for a wrong schema or statement, {@link
 * io.zeph.shared.PolicyRefusedException} for a query that no owner allows, and {@link
 * ZephException} if Kafka or the transformer cannot be reached.
 */
public final class Analyst implements AutoCloseable {
  private static final List<String> PROPERTIES = List.of("property", "value");

  private final TransformerConfig config;
  private final Service service;
  private final CatalogLink link;

  private Analyst(TransformerConfig config) {
    this.config = config;
    this.service = config.connect();
    this.link = new CatalogLink(config.kafka(), service);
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
  public synchronized Answer registerSchema(String source, String yaml) {
    // The transformer checks it again, but could not name the file.
    Schema written = SchemaParser.parse(source, yaml);
    link.current().defaultsFor(written.name()).apply(source, written);
    return message(link.submit(id -> new Command.RegisterSchema(id, yaml)));
  }

  /**
   * Runs statements in order. None runs unless all parse and all queries bind; after that, the
   * first that fails ends the call, and earlier ones stand.
   *
   * @param source what errors call the text, such as its file's name
   */
  public synchronized List<Answer> execute(String source, String sql) {
    List<Statement> statements = Sql.parse(source, sql);
    List<Supplier<Answer>> steps = statements.stream().map(this::prepare).toList();
    return steps.stream().map(Supplier::get).toList();
  }

  /** As EXPLAIN, for a text that must be one query, so that it can launch nothing. */
  public synchronized Answer explain(String source, String sql) {
    Statement.Query query = Sql.parseQuery(source, sql);
    List<List<String>> rows = new ArrayList<>(prepare(new Statement.Explain(query)).get().rows());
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
  public synchronized Answer backfill(
      String name, String source, String sql, Instant from, Instant until) {
    BoundQuery query = bind(Sql.parseQuery(source, sql));
    Period wanted = Period.covering(query, from.toEpochMilli(), until.toEpochMilli());
    return launch(Names.require("query", name), query, wanted);
  }

  /** The number of streams that the policy manager knows, over all schemas. */
  public synchronized int streamCount() {
    return link.current().streamCount();
  }

  /** Whether a query has windows still to write. */
  public synchronized boolean isRunning(String query) {
    return link.current()
        .query(query)
        .filter(each -> each.state() == Entry.State.RUNNING)
        .isPresent();
  }

  /** The topic that a query's rows go to, keyed by the query's name. */
  public synchronized Optional<String> resultTopic(String query) {
    return link.current()
        .query(query)
        .map(each -> Post.resultTopic(service.topics(), each.name(), bound(each)));
  }

  /** The text of a schema's latest version. */
  public synchronized Optional<String> schema(String name) {
    return link.current().schema(name).map(each -> each.schema().yaml());
  }

  /** A query's state, and the shape of its rows. */
  public synchronized Optional<QueryOutline> outline(String query) {
    return link.current()
        .query(query)
        .map(each -> Outlines.of(each, bound(each), resultTopic(query).orElseThrow()));
  }

  /** The groups that a query would have if it were planned now, which takes as long as EXPLAIN. */
  public synchronized Optional<List<QueryOutline.Population>> populations(String query) {
    return link.current()
        .query(query)
        .map(each -> Outlines.populations(plan(bound(each), each.launch(), remainder(each))));
  }

  /** The Avro schema of a query's rows, as JSON. */
  public synchronized Optional<String> avroSchema(String query) {
    return link.current()
        .query(query)
        .map(each -> bound(each).projection().avroSchema().toString());
  }

  @Override
  public synchronized void close() {
    link.close();
  }

  private Supplier<Answer> prepare(Statement statement) {
    if (statement instanceof Statement.Query query) {
      BoundQuery bound = bind(query);
      String name = query.name();
      if (name == null) {
        throw new InvalidInputException(
            query.source(),
            query.line(),
            query.column(),
            "a running query needs a name: write CREATE STREAM name AS before SELECT");
      }
      return () -> launch(name, bound, Period.of(bound, now()));
    }
    if (statement instanceof Statement.Explain explain) {
      BoundQuery bound = bind(explain.query());
      return () ->
          explanation(bound, Long.MAX_VALUE, Admission.require(bound, Period.of(bound, now())));
    }
    if (statement instanceof Statement.Describe describe) {
      return () -> describe(describe.name());
    }
    if (statement instanceof Statement.Terminate terminate) {
      return () -> message(link.submit(id -> new Command.Terminate(id, terminate.name())));
    }
    return statement instanceof Statement.ShowStreams
        ? () -> new Answer("", Listings.STREAMS, Listings.streams(link.current()))
        : () -> new Answer("", Listings.QUERIES, Listings.queries(link.current(), service));
  }

  private Answer launch(String name, BoundQuery query, Period period) {
    Admission.require(query, period);
    String topic = Post.resultTopic(service.topics(), name, query);
    Admission.requireResultTopic(service.topics(), topic);
    try (TopicSetup setup = config.topicSetup()) {
      setup.ensureResultTopic(topic);
    }
    QuerySource source = new QuerySource(query.sql(), query.schema().yaml());
    return message(link.submit(id -> new Command.Launch(id, name, source, period)));
  }

  private Answer explanation(BoundQuery query, long launch, Period period) {
    Planning planning = plan(query, launch, period);
    Admission.requireNoOverflow(query, planning);
    return new Answer("", PROPERTIES, Explanation.of(query, period, planning));
  }

  private Answer describe(String name) {
    Catalog catalog = link.current();
    Optional<Catalog.Versioned> schema = catalog.schema(name);
    if (schema.isPresent()) {
      return new Answer("", Listings.SCHEMA, Listings.schema(schema.get().schema()));
    }
    Optional<Entry.Query> query = catalog.query(name);
    if (query.isEmpty()) {
      List<String> known = new ArrayList<>();
      catalog.schemas().forEach(each -> known.add(each.name()));
      catalog.queries().forEach(each -> known.add(each.name()));
      throw new InvalidInputException(Suggestions.unknown("schema or query", name, known));
    }
    BoundQuery bound = bound(query.get());
    Answer plan = explanation(bound, query.get().launch(), remainder(query.get()));
    List<List<String>> rows = new ArrayList<>(plan.rows());
    long erased = catalog.erasedStreamsOf(bound.schema().name());
    if (erased > 0) {
      rows.add(List.of("streams erased", erased + " of this schema, by their owners"));
    }
    String state = query.get().state().name().toLowerCase(Locale.ROOT);
    return new Answer("Query %s is %s.".formatted(query.get().name(), state), PROPERTIES, rows);
  }

  private Planning plan(BoundQuery query, long launch, Period period) {
    return Planner.of(service, link.current(), now()).plan(query, launch, period);
  }

  /** The windows that have not begun, or all if there are none. */
  private Period remainder(Entry.Query query) {
    Period whole = Period.of(query);
    Period rest = whole.from(bound(query).disclosure().windows().at(now()).end());
    return rest.isEmpty() ? whole : rest;
  }

  private BoundQuery bind(Statement.Query query) {
    return Binder.bind(query, link.current().schemas());
  }

  private BoundQuery bound(Entry.Query query) {
    return service.queries().bind(query.source());
  }

  private long now() {
    return config.clock().millis();
  }

  private static Answer message(String text) {
    return new Answer(text, List.of(), List.of());
  }
}
