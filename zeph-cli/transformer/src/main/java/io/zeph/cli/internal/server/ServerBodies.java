package io.zeph.cli.internal.server;

import io.zeph.cli.internal.http.ApiJson;
import io.zeph.server.Answer;
import io.zeph.server.AttributeChoices;
import io.zeph.server.QueryOutline;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of the server's API, which {@code server.openapi.yaml} describes. It is kept apart from
 * the library's records, so that either can change without the other.
 */
final class ServerBodies {
  private ServerBodies() {}

  /** {@code source} is what errors call the text. */
  record SqlBody(@Nullable String source, String sql) {
    SqlBody {
      ApiJson.require("sql", sql);
    }

    String sourceOrDefault() {
      return Objects.requireNonNullElse(source, "sql");
    }
  }

  record AnswerBody(String message, List<String> columns, List<List<String>> rows) {
    static AnswerBody of(Answer answer) {
      return new AnswerBody(answer.message(), answer.columns(), answer.rows());
    }

    /** The rows, with each cell under its heading. */
    List<Map<String, String>> byHeading() {
      List<Map<String, String>> named = new ArrayList<>();
      for (List<String> cells : rows) {
        Map<String, String> row = new LinkedHashMap<>();
        columns.forEach(column -> row.put(column, cells.get(row.size())));
        named.add(row);
      }
      return named;
    }
  }

  record ListedSchema(String name, int version, String tick, int streams) {
    /** From a row of SHOW STREAMS. */
    static ListedSchema of(List<String> row) {
      return new ListedSchema(
          row.get(0), Integer.parseInt(row.get(1)), row.get(2), Integer.parseInt(row.get(3)));
    }
  }

  record QueryBody(
      String name,
      String state,
      String schema,
      String sql,
      String topic,
      String scope,
      List<String> attributes,
      String window,
      Instant from,
      BigDecimal epsilon,
      List<FieldBody> fields,
      String launch) {
    static QueryBody of(QueryOutline query, String launch) {
      return new QueryBody(
          query.name(),
          query.state(),
          query.schema(),
          query.sql(),
          query.topic(),
          query.scope(),
          query.attributes(),
          query.windowText(),
          query.from(),
          query.epsilon(),
          query.fields().stream().map(FieldBody::of).toList(),
          launch);
    }
  }

  record FieldBody(String name, String kind, @Nullable String attribute, List<String> buckets) {
    static FieldBody of(QueryOutline.Field field) {
      return new FieldBody(field.name(), field.kind(), field.attribute(), field.buckets());
    }
  }

  record PopulationBody(Map<String, String> labels, int owners, int floor) {
    static PopulationBody of(QueryOutline.Population group) {
      return new PopulationBody(group.labels(), group.owners(), group.floor());
    }
  }

  record ChoicesBody(String attribute, List<ChoiceBody> allowed, Map<String, Integer> heldBy) {
    static ChoicesBody of(AttributeChoices choices) {
      return new ChoicesBody(
          choices.attribute(),
          choices.allowed().stream().map(ChoiceBody::of).toList(),
          choices.heldBy());
    }
  }

  record ChoiceBody(
      String option,
      String kind,
      String protocol,
      int clients,
      String window,
      boolean sealed,
      int streams,
      int free) {
    static ChoiceBody of(AttributeChoices.Choice choice) {
      return new ChoiceBody(
          choice.option(),
          choice.kind(),
          choice.protocol(),
          choice.clients(),
          choice.windowText(),
          choice.sealed(),
          choice.streams(),
          choice.free());
    }
  }

  record DraftBody(String sql) {}
}
