package io.zeph.cli.internal.server;

import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.server.Analyst;
import io.zeph.server.QueryOutline;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import java.util.Optional;

/**
 * The query that a request means: the one that its parameter {@code launch} names, or else the
 * latest of its name.
 *
 * @param oldest whether the catalog knows no earlier query of this name
 */
record ChosenLaunch(
    QueryOutline.Launch launch, boolean oldest, QueryOutline query, String avroSchema) {
  /** Stands for the queries that release 0.1.0 forgot when it gave their name to another. */
  static final String FORGOTTEN = "0";

  static ChosenLaunch of(Call call, Analyst analyst) {
    List<QueryOutline.Launch> all = launches(call, analyst);
    Optional<String> wanted = call.query("launch");
    for (int i = 0; i < all.size(); i++) {
      if (wanted.isEmpty() || wanted.get().equals(Long.toString(all.get(i).id()))) {
        return at(i, all, call, analyst);
      }
    }
    throw new ApiException(
        ErrorCode.NOT_FOUND,
        "the query %s has no launch %s; SHOW QUERIES lists them"
            .formatted(
                Suggestions.quote(call.path("query")), Suggestions.quote(wanted.orElse(""))));
  }

  static ChosenLaunch oldest(Call call, Analyst analyst) {
    List<QueryOutline.Launch> all = launches(call, analyst);
    return at(all.size() - 1, all, call, analyst);
  }

  String id() {
    return Long.toString(launch.id());
  }

  private static List<QueryOutline.Launch> launches(Call call, Analyst analyst) {
    List<QueryOutline.Launch> all = analyst.launches(call.path("query"));
    if (all.isEmpty()) {
      throw call.notFound("query");
    }
    return all;
  }

  private static ChosenLaunch at(
      int index, List<QueryOutline.Launch> all, Call call, Analyst analyst) {
    String name = call.path("query");
    QueryOutline.Launch launch = all.get(index);
    return new ChosenLaunch(
        launch,
        index == all.size() - 1,
        analyst.outline(name, launch.id()).orElseThrow(),
        analyst.avroSchema(name, launch.id()).orElseThrow());
  }
}
