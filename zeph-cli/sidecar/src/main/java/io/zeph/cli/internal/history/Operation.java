package io.zeph.cli.internal.history;

import io.zeph.cli.internal.history.HistoryResponses.Grant;
import io.zeph.cli.internal.history.HistoryResponses.Granted;
import io.zeph.cli.internal.history.HistoryResponses.Pass;
import io.zeph.cli.internal.history.HistoryResponses.Preview;
import io.zeph.cli.internal.history.HistoryResponses.Rule;
import io.zeph.cli.internal.http.Call;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.HistoryControl;
import io.zeph.shared.internal.text.Times;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Something that an owner does with history. It is a route of the controller's API, and the same
 * step on a deployment in this process.
 *
 * @param path names the owner, and then a stream, a view or neither
 * @param body {@code Void} for none
 */
public record Operation<B>(String method, String path, Class<B> body, Action<B> action) {
  /** Returns what the API answers. {@code name} is the path's stream or view. */
  public interface Action<B> {
    Object apply(HistoryControl history, String owner, String name, Supplier<B> body);
  }

  private static final String GRANTS = "/v1/owners/{owner}/grants";
  private static final String STREAM = "/v1/owners/{owner}/streams/{stream}";

  static final Operation<Void> LIST =
      new Operation<>(
          "GET",
          GRANTS,
          Void.class,
          (history, owner, name, body) -> Grant.ofAll(history.grants(owner)));

  static final Operation<HistoryBodies.NewGrant> GRANT =
      new Operation<>(
          "POST",
          GRANTS,
          HistoryBodies.NewGrant.class,
          (history, owner, name, body) -> grant(history, owner, body.get()));

  static final Operation<Void> STOP =
      new Operation<>(
          "POST",
          GRANTS + "/{view}/stop",
          Void.class,
          (history, owner, view, body) -> Grant.ofAll(history.stop(owner, view)));

  static final Operation<Void> END =
      new Operation<>(
          "DELETE",
          GRANTS + "/{view}",
          Void.class,
          (history, owner, view, body) -> Grant.ofAll(history.end(owner, view)));

  static final Operation<Void> PASSES =
      new Operation<>(
          "GET",
          STREAM + "/passes",
          Void.class,
          (history, owner, stream, body) -> history.passes(stream).stream().map(Pass::of).toList());

  public static final Operation<HistoryBodies.Reader> PASS =
      new Operation<>(
          "POST",
          STREAM + "/passes",
          HistoryBodies.Reader.class,
          (history, owner, stream, body) -> Map.of("pass", history.pass(stream, body.get().key())));

  static final Operation<Void> RETENTION =
      new Operation<>(
          "GET",
          STREAM + "/retention",
          Void.class,
          (history, owner, stream, body) -> Rule.of(history.retention(stream)));

  static final Operation<HistoryBodies.Ages> SET_RETENTION =
      new Operation<>(
          "PUT",
          STREAM + "/retention",
          HistoryBodies.Ages.class,
          (history, owner, stream, body) -> {
            history.setRetention(stream, body.get().retention());
            return Rule.of(history.retention(stream));
          });

  static final Operation<HistoryBodies.RollUp> ROLL_UP =
      new Operation<>(
          "POST",
          STREAM + "/roll-ups",
          HistoryBodies.RollUp.class,
          (history, owner, stream, body) -> {
            HistoryBodies.RollUp wish = body.get();
            history.rollUp(
                stream,
                Times.require("from", wish.from()),
                Times.require("until", wish.until()),
                HistoryBodies.duration("resolution", wish.resolution()));
            return wish;
          });

  static final Operation<HistoryBodies.Range> DELETE =
      new Operation<>(
          "POST",
          STREAM + "/deletions",
          HistoryBodies.Range.class,
          (history, owner, stream, body) -> {
            HistoryBodies.Range wish = body.get();
            history.delete(
                stream, Times.require("from", wish.from()), Times.require("until", wish.until()));
            return wish;
          });

  static final Operation<Void> DELETE_STREAM =
      new Operation<>(
          "DELETE",
          STREAM,
          Void.class,
          (history, owner, stream, body) -> {
            history.deleteStream(stream);
            return Map.of("deleted", stream);
          });

  public static final List<Operation<?>> ALL =
      List.of(
          LIST,
          GRANT,
          STOP,
          END,
          PASSES,
          PASS,
          RETENTION,
          SET_RETENTION,
          ROLL_UP,
          DELETE,
          DELETE_STREAM);

  public boolean isOnStream() {
    return path.contains("{stream}");
  }

  public boolean isOnView() {
    return path.contains("{view}");
  }

  /** Reads a call's body now, and returns the rest of the work for an owner and a name. */
  public BiFunction<String, String, Object> prepare(HistoryControl history, Call call) {
    B given = body == Void.class ? null : call.body(body);
    return (owner, name) -> action.apply(history, owner, name, () -> Objects.requireNonNull(given));
  }

  private static Object grant(HistoryControl history, String owner, HistoryBodies.NewGrant wish) {
    GrantRequest request = wish.request(owner);
    if (Boolean.TRUE.equals(wish.dryRun())) {
      return Preview.of(history.preview(request));
    }
    List<String> warnings = history.warnings(request);
    return new Granted(Grant.ofAll(history.grant(request, wish.acceptWarnings())), warnings);
  }
}
