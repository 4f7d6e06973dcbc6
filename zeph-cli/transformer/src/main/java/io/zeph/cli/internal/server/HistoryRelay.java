package io.zeph.cli.internal.server;

import io.zeph.cli.internal.http.Access;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Route;
import io.zeph.reader.HistoryTransport;
import io.zeph.reader.internal.HttpExchange;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.Base64;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Passes readers' sealed questions to Kafka, where the instance that holds the stream answers. It
 * can read neither them nor their answers.
 */
public final class HistoryRelay implements AutoCloseable {
  /** Each question in flight has its own Kafka clients. */
  private static final int MOST_AT_ONCE = 8;

  private static final long WAIT_SECONDS = 20;

  private final Supplier<HistoryTransport> transports;
  private final Semaphore room = new Semaphore(MOST_AT_ONCE, true);
  private final Deque<HistoryTransport> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  public HistoryRelay(Map<String, String> kafka, Topics topics) {
    Map<String, Object> client = ServerClients.admin(Map.copyOf(kafka));
    transports = () -> HistoryTransport.kafka(topics.deployment(), client);
  }

  Route route() {
    return Route.post(HttpExchange.PATH, Access.to(ApiRole.HISTORY), this::relay);
  }

  @Override
  public void close() {
    closed = true;
    for (HistoryTransport each = idle.poll(); each != null; each = idle.poll()) {
      each.close();
    }
  }

  private void relay(Call call) {
    byte[] question = question(call);
    awaitRoom();
    try {
      HistoryTransport transport = Optional.ofNullable(idle.poll()).orElseGet(transports);
      try {
        call.replyText(
            "text/plain",
            transport.exchange(question).stream()
                .map(answer -> Base64.getEncoder().encodeToString(answer) + "\n")
                .collect(Collectors.joining()));
      } finally {
        idle.push(transport);
      }
    } finally {
      room.release();
      if (closed) {
        close();
      }
    }
  }

  /** Nothing but a question may reach the records topic this way. */
  private static byte[] question(Call call) {
    try {
      byte[] question = Base64.getDecoder().decode(call.bodyText().strip());
      SealedRequest.FORMAT.decode(question);
      return question;
    } catch (IllegalArgumentException | MalformedException e) {
      throw new ApiException(
          ErrorCode.MALFORMED_REQUEST, "the body is not a sealed question in Base64");
    }
  }

  private void awaitRoom() {
    try {
      if (!room.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw new ApiException(ErrorCode.UNAVAILABLE, "too many questions are waiting");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ApiException(ErrorCode.UNAVAILABLE, "the server is stopping");
    }
  }
}
