package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Both ends of a list that is read in pages, with {@code ?limit=N&after=KEY}. */
public final class Paging {
  public static final int MAX_LIMIT = 1000;

  private Paging() {}

  /**
   * Answers with one page, and a {@code Link} header if another follows.
   *
   * @param source gives at most so many items whose keys come after one, in order
   */
  public static <T> void reply(
      Call call, BiFunction<String, Integer, List<T>> source, Function<T, String> key) {
    int limit = call.count("limit", MAX_LIMIT, MAX_LIMIT);
    List<T> found = source.apply(call.query("after").orElse(""), limit + 1);
    if (found.size() > limit) {
      found = found.subList(0, limit);
      call.header("Link", "<" + query(limit, key.apply(found.get(limit - 1))) + ">; rel=\"next\"");
    }
    call.reply(found);
  }

  /** The same, but with the whole list for a request that has neither parameter. */
  public static <T> void replyWholeUnlessAsked(
      Call call, BiFunction<String, Integer, List<T>> source, Function<T, String> key) {
    if (call.query("limit").isPresent() || call.query("after").isPresent()) {
      reply(call, source, key);
    } else {
      List<T> all = new ArrayList<>();
      walk(source, key, all::addAll);
      call.reply(all);
    }
  }

  /** Reads a daemon's list, whose items have their key in a field. */
  public static void read(
      ApiClient daemon, String path, String keyField, Consumer<List<JsonNode>> eachPage) {
    walk(
        (after, limit) -> daemon.get(path + query(limit, after)).valueStream().toList(),
        item -> item.path(keyField).asText(),
        eachPage);
  }

  private static <T> void walk(
      BiFunction<String, Integer, List<T>> source,
      Function<T, String> key,
      Consumer<List<T>> eachPage) {
    String after = "";
    while (true) {
      List<T> page = source.apply(after, MAX_LIMIT);
      eachPage.accept(page);
      if (page.size() < MAX_LIMIT) {
        return;
      }
      after = key.apply(page.get(MAX_LIMIT - 1));
    }
  }

  private static String query(int limit, String after) {
    return "?limit=" + limit + "&after=" + URLEncoder.encode(after, StandardCharsets.UTF_8);
  }
}
