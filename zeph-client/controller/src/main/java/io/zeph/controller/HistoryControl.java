package io.zeph.controller;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.Registry;
import io.zeph.controller.internal.Withdrawal;
import io.zeph.party.internal.kafka.KafkaShell;
import io.zeph.shared.PolicyRefusedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What owners do with their streams' past. Its methods fail and wait as those of {@link
 * PrivacyController} do, and it is thread-safe.
 *
 * <p>A grant is the owner's own decision: the policy and the ledger, which bind the service's
 * queries, do not apply to it. Keys that a grantee has received cannot be recalled.
 */
public final class HistoryControl {
  private final Supplier<ControllerRuntime> host;
  private final Supplier<KafkaShell> shell;
  private final Clock clock;

  /** A controller has others each time that it takes its ledger over. */
  HistoryControl(Supplier<ControllerRuntime> host, Supplier<KafkaShell> shell, Clock clock) {
    this.host = host;
    this.shell = shell;
    this.clock = clock;
  }

  /**
   * Checks a request, and says what it would reveal beyond its terms together with earlier grants.
   */
  public List<String> warnings(GrantRequest request) {
    return host.get().change(clock.millis(), registry -> registry.grants().warnings(request));
  }

  /** Says what a request would open and when, or why it would be refused. It changes nothing. */
  public GrantPreview preview(GrantRequest request) {
    return host.get().change(clock.millis(), registry -> registry.grants().preview(request));
  }

  /**
   * Makes a grant, and returns once the brokers have its keys for all time that is past. Repeating
   * a request changes nothing, unless its grant has been stopped or ended: then the name is taken.
   *
   * @param acceptWarnings whether to make it even if it has {@link #warnings}
   * @throws PolicyRefusedException with the warnings, unless they are accepted
   */
  public List<GrantInfo> grant(GrantRequest request, boolean acceptWarnings) {
    publish(registry -> registry.grants().grant(request, acceptWarnings));
    catchUp(request.owner(), request.view());
    return grants(request.owner(), request.view());
  }

  /** An owner's grants, those that have ended included. */
  public List<GrantInfo> grants(String owner) {
    return host.get().change(clock.millis(), registry -> registry.grants().list(owner));
  }

  /**
   * Releases no keys for later time, even if the brokers are down. The windows that are past stay
   * readable: see {@link GrantInfo#stopPoint}.
   */
  public List<GrantInfo> stop(String owner, String view) {
    publish(registry -> registry.grants().stop(owner, view));
    catchUp(owner, view);
    return grants(owner, view);
  }

  /** Releases no more keys, and tells the transformer to answer the grantee no more. */
  public List<GrantInfo> end(String owner, String view) {
    publish(registry -> registry.grants().end(owner, view));
    return grants(owner, view);
  }

  /**
   * Lets the owner's own reader ask about a stream's time up to now, for twelve hours.
   *
   * @param readerKey a public key, whose holder gets the keys of all of that time
   * @return one line of text, which is of no use without the reader's private key
   */
  public String pass(String stream, String readerKey) {
    String pass =
        host.get().change(clock.millis(), registry -> registry.grants().pass(stream, readerKey));
    shell.get().awaitOutbox();
    return pass;
  }

  /** The newest pass of each reader that has had one for a stream, newest first. */
  public List<PassInfo> passes(String stream) {
    return host.get().change(clock.millis(), registry -> registry.grants().passes(stream));
  }

  /**
   * Deletes a range of the past from the transformer, which takes no more records for it.
   *
   * @param until exclusive
   */
  public void delete(String stream, Instant from, Instant until) {
    publish(registry -> registry.retention().delete(stream, from, until));
  }

  /**
   * Deletes all of a stream's history, ends its grants, withdraws its policy and destroys the
   * controller's copies of its master secrets. The id cannot be used again.
   */
  public void deleteStream(String stream) {
    Withdrawal.run(
        host.get(),
        shell.get(),
        clock,
        registry -> registry.noticeOfStream(stream),
        registry -> registry.deleteStream(stream));
  }

  /**
   * Keeps only the sums of a resolution's windows in a range of the past. Finer queries, single
   * readings and the service's queries find nothing there afterwards.
   */
  public void rollUp(String stream, Instant from, Instant until, Duration resolution) {
    publish(registry -> registry.retention().rollUp(stream, from, until, resolution));
  }

  /** How a stream's history ages. */
  public Retention retention(String stream) {
    return host.get().change(clock.millis(), registry -> registry.retention().rule(stream));
  }

  /** Replaces the rule, which applies at once to all that is old enough. */
  public void setRetention(String stream, Retention retention) {
    publish(registry -> registry.retention().setRule(stream, retention));
  }

  private List<GrantInfo> grants(String owner, String view) {
    return grants(owner).stream().filter(each -> each.view().equals(view)).toList();
  }

  /** In steps, between which the host goes on answering windows. */
  private void catchUp(String owner, String view) {
    long now = clock.millis();
    while (host.get()
        .change(clock.millis(), registry -> registry.grants().release(owner, view, now))) {
      shell.get().awaitOutbox();
    }
  }

  private void publish(Consumer<Registry> change) {
    host.get().apply(clock.millis(), change);
    shell.get().awaitOutbox();
  }
}
