package io.zeph.cli.internal.replay;

import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.query.internal.sql.Sql;
import io.zeph.query.internal.sql.Statement;
import io.zeph.server.Recipient;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Binds the queries of a file, of which one can read another that stands before or after it. */
final class QueryFile {
  private final Schema schema;
  private final List<Statement.Query> statements;
  private final Map<Statement.Query, Bound> bound = new HashMap<>();
  private final Set<Statement.Query> begun = new HashSet<>();

  private QueryFile(Schema schema, List<Statement.Query> statements) {
    this.schema = schema;
    this.statements = statements;
  }

  /** The queries in the order of the file. */
  static List<ReplayQuery> read(Path file, Schema schema, @Nullable Path recipientKey) {
    QueryFile queries = new QueryFile(schema, statementsOf(file.toString(), TextFiles.read(file)));
    List<Bound> all = queries.statements.stream().map(queries::bind).toList();
    Recipient recipient = recipientKey == null ? null : Recipient.ofKeyFile(recipientKey);
    List<ReplayQuery> read = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      boolean opens =
          recipient != null
              && RecipientText.parse(recipient.publicKey()).equals(all.get(i).base().recipient());
      read.add(
          new ReplayQuery(
              queries.statements.get(i), all.get(i), all.size() == 1, opens ? recipient : null));
    }
    read.forEach(QueryFile::requirePrintable);
    if (recipient != null && read.stream().allMatch(query -> query.recipient() == null)) {
      throw new InvalidInputException(
          recipientKey + ": this is not the key of the query's RECIPIENT");
    }
    return read;
  }

  private static List<Statement.Query> statementsOf(String file, String text) {
    List<Statement> statements =
        Sql.parse(file, text).stream()
            .filter(each -> !(each instanceof Statement.Ignored))
            .toList();
    List<Statement.Query> queries =
        statements.stream()
            .filter(Statement.Query.class::isInstance)
            .map(Statement.Query.class::cast)
            .toList();
    if (statements.size() < 2) {
      return List.of(Sql.parseQuery(file, text));
    }
    for (int i = 0; i < statements.size(); i++) {
      if (!(statements.get(i) instanceof Statement.Query)) {
        String message = "replay runs only SELECT and CREATE STREAM; leave out the statement ";
        throw i == 0
            ? new InvalidInputException(file, 1, 1, message + "that comes first")
            : error(queries.get(i - 1), message + "after this one");
      }
    }
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Statement.Query query : queries) {
      if (query.name() == null) {
        throw error(
            query,
            "each of several queries needs a name: write CREATE STREAM name AS before SELECT");
      }
      if (!names.add(query.name())) {
        throw error(
            query, "an earlier query has the name %s; choose another".formatted(query.name()));
      }
    }
    return queries;
  }

  private Bound bind(Statement.Query query) {
    Bound known = bound.get(query);
    if (known != null) {
      return known;
    }
    if (!begun.add(query)) {
      throw error(
          query,
          "%s reads its own rows through other queries; let one of them read %s"
              .formatted(query.name(), Sql.spelling(schema.name())));
    }
    Map<String, Statement.Query> others = new LinkedHashMap<>();
    statements.stream()
        .filter(each -> !each.equals(query))
        .forEach(each -> others.put(Objects.requireNonNull(each.name()), each));
    Bound result =
        Binder.bind(
            query,
            List.of(schema),
            new NamedQueries(
                List.copyOf(others.keySet()),
                name -> bind(Objects.requireNonNull(others.get(name)))));
    bound.put(query, result);
    return result;
  }

  private static void requirePrintable(ReplayQuery query) {
    if (query.bound().format() != ValueFormat.JSON) {
      throw new InvalidInputException(
          query.place() + ": replay prints JSON rows; leave VALUE_FORMAT out");
    }
    if (!query.alone()
        && query.bound().outputs().stream()
            .anyMatch(output -> output.name().equalsIgnoreCase(ReplayOutput.QUERY))) {
      throw error(
          query.statement(),
          "the rows of several queries already have a field 'query'; select this one AS another"
              + " name");
    }
  }

  private static InvalidInputException error(Statement.Query query, String message) {
    return new InvalidInputException(query.source(), query.line(), query.column(), message);
  }
}
