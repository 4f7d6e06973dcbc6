package io.zeph.cli.internal.deployment;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.Trustee;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.TransformerConfig;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Topics;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.utils.Utils;

/**
 * A whole deployment in this process: a broker unless one is given, an issuer, the transformer, the
 * folder's trustees and one host of controllers. They talk through Kafka alone, as they would on
 * separate machines.
 */
public final class LocalDeployment implements AutoCloseable {
  private static final long POLL_MILLIS = 20;
  private static final int POLLS_PER_CHECK = 25;

  /** Keeps each of the ledger's transactions short. */
  private static final int OWNERS_AT_ONCE = 500;

  private final DeploymentFolder folder;
  private final Deque<AutoCloseable> parts;
  private final ForwardClock clock = new ForwardClock();
  private final Map<String, Object> kafka;
  private final Transformer transformer;
  private final Analyst analyst;
  private final List<Trustee> trustees = new ArrayList<>();
  private final ControllerConfig controllerConfig;
  private PrivacyController controller;

  private LocalDeployment(DeploymentFolder folder, Tuning tuning, Deque<AutoCloseable> parts) {
    this.folder = folder;
    this.parts = parts;
    String servers = folder.bootstrapServers();
    if (servers == null) {
      servers =
          own(EmbeddedBroker.start(folder.path().resolve("broker"), tuning.broker()))
              .bootstrapServers();
    }
    kafka = Map.of("bootstrap.servers", servers);
    TransformerConfig.Builder builder = TransformerConfig.builder();
    folder.trustees().values().forEach(builder::trusteeCertificate);
    TransformerConfig config =
        tuning
            .transformer()
            .apply(
                builder
                    .kafkaProperties(kafka)
                    .deployment(folder.name())
                    .identity(folder.serviceKey(), folder.serviceCertificate())
                    .issuerCertificate(folder.issuerCertificate())
                    .stateDirectory(folder.path().resolve("transformer"))
                    .setupDirectory(folder.setups())
                    .instanceId("local")
                    .clock(clock))
            .build();
    transformer = own(Transformer.start(config));
    analyst = own(Analyst.connect(config));
    folder
        .trustees()
        .keySet()
        .forEach(ledger -> trustees.add(own(Trustee.open(controllerConfig(ledger).build()))));
    controllerConfig = tuning.controller().apply(controllerConfig("controller")).build();
    controller = own(PrivacyController.open(controllerConfig));
  }

  /**
   * Starts a new deployment, or one that ran before. Nobody is ever left out for being slow, so
   * results do not depend on the machine's load. Nothing can be late, so each window has one row.
   */
  public static LocalDeployment start(DeploymentFolder folder) {
    return start(folder, Tuning.of(Tuning::patient));
  }

  /**
   * Starts as {@link #start(DeploymentFolder)} does, with settings that save processor time.
   *
   * @param parties how many share the owners, who are dealt out in turn
   */
  public static LocalDeployment startReplay(DeploymentFolder folder, int parties) {
    return start(folder, Tuning.forReplay(parties));
  }

  /** Starts with the transformer's own deadlines, and whatever {@code tuning} changes. */
  public static LocalDeployment start(
      DeploymentFolder folder, UnaryOperator<TransformerConfig.Builder> tuning) {
    return start(folder, Tuning.of(tuning));
  }

  private static LocalDeployment start(DeploymentFolder folder, Tuning tuning) {
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new LocalDeployment(folder, tuning, parts);
    } catch (RuntimeException e) {
      parts.forEach(part -> Utils.closeQuietly(part, "a part of the deployment"));
      throw e;
    }
  }

  public DeploymentFolder folder() {
    return folder;
  }

  public Topics topics() {
    return new Topics(folder.name());
  }

  /** The properties with which a Kafka client reaches the broker. */
  public Map<String, Object> kafka() {
    return kafka;
  }

  public Transformer transformer() {
    return transformer;
  }

  public Analyst analyst() {
    return analyst;
  }

  public PrivacyController controller() {
    return controller;
  }

  /**
   * Stops the host of controllers for a task, so that no query that needs them can finish
   * meanwhile.
   */
  public void withoutControllers(Runnable task) {
    synchronized (this) {
      parts.remove(controller);
      controller.close();
    }
    task.run();
    synchronized (this) {
      controller = own(PrivacyController.open(controllerConfig));
    }
  }

  /** The settings for a host of controllers, with its ledger under this name in the folder. */
  public ControllerConfig.Builder controllerConfig(String host) {
    ControllerConfig.Builder config = folder.partyConfig(host);
    folder.trustees().values().forEach(config::trusteeCertificate);
    return config.kafkaProperties(kafka).brokerTimeout(StallTimeout.LIMIT).clock(clock);
  }

  public Clock clock() {
    return clock;
  }

  /** Puts the clock of the transformer and the controllers forward, if it is behind this time. */
  public void advanceClockTo(long millis) {
    clock.advanceTo(millis);
  }

  /** Registers a schema with the policy manager and this deployment's host. */
  public void registerSchema(String source, String yaml) {
    controller.registerSchema(source, yaml);
    await("the transformer to start", 1, () -> transformer.isReady() ? 1 : 0);
    analyst.registerSchema(source, yaml);
  }

  /**
   * Enrols streams on a host that has their schema, with new keys and a certificate for each new
   * owner. It returns once the policy manager knows them, and light servers have registered those
   * that report.
   *
   * @return the devices' credentials by stream
   */
  public Map<String, String> enrol(PrivacyController host, List<Enrolment> enrolments) {
    return enrol(
        host,
        enrolments,
        new Progress(new PrintWriter(Writer.nullWriter()), /* interactive= */ false, () -> 0));
  }

  /** The same, in steps that a user can follow. */
  public Map<String, String> enrol(
      PrivacyController host, List<Enrolment> enrolments, Progress progress) {
    progress.step("Enrolling owners");
    long expected = (long) analyst.streamCount() + enrolments.size();
    long registered = count("devices_registered");
    Map<String, String> credentials = new LinkedHashMap<>();
    for (int from = 0; from < enrolments.size(); from += OWNERS_AT_ONCE) {
      List<Enrolment> some =
          enrolments.subList(from, Math.min(enrolments.size(), from + OWNERS_AT_ONCE));
      List<String> owners =
          some.stream()
              .map(Enrolment::owner)
              .distinct()
              .filter(owner -> host.owner(owner).isEmpty())
              .toList();
      host.installCertificates(folder.certify(host.createOwners(owners)));
      credentials.putAll(host.enrolAll(some));
      progress.update(credentials.size(), enrolments.size());
    }
    progress.step("Checking owners' certificates");
    await("the transformer to list the streams", expected, analyst::streamCount, progress);
    long reporting =
        credentials.values().stream()
            .filter(text -> Credentials.fromText(text).reporting() != null)
            .count();
    progress.step("Registering devices");
    await(
        "the light server to register the devices",
        reporting,
        () -> count("devices_registered") - registered,
        progress);
    return credentials;
  }

  /** One of {@link Transformer#counters}, over all its reasons. */
  public long count(String event) {
    return Objects.requireNonNull(transformer.counters().get(event)).values().stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /**
   * Asks for {@code progress} until it reaches {@code goal}.
   *
   * @param task completes the words "waiting for"
   * @throws ZephException if the transformer fails, or nothing has moved for a long time
   */
  public void await(String task, long goal, LongSupplier progress) {
    StallTimeout timeout = new StallTimeout(task, System::nanoTime);
    long polls = 0;
    for (long done = progress.getAsLong(); done < goal; done = progress.getAsLong()) {
      if (polls++ % POLLS_PER_CHECK == 0) {
        requireAlive(timeout, done);
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ZephException("interrupted while waiting for " + task, e);
      }
    }
  }

  /** The same, and shows how far it is. */
  public void await(String task, long goal, LongSupplier count, Progress progress) {
    await(
        task,
        goal,
        () -> {
          long done = count.getAsLong();
          progress.update(done, goal);
          return done;
        });
  }

  /** Stops every part, the broker last, and leaves the folder. */
  @Override
  public synchronized void close() {
    AtomicReference<Throwable> failure = new AtomicReference<>();
    while (!parts.isEmpty()) {
      Utils.closeQuietly(parts.pop(), "a part of the deployment", failure);
    }
    if (failure.get() != null) {
      throw new ZephException(
          "cannot stop the deployment: " + failure.get().getMessage(), failure.get());
    }
  }

  /** With many groups the first row takes long, so any party's work counts as progress. */
  private void requireAlive(StallTimeout timeout, long done) {
    Optional<ZephException> failure = transformer.failure();
    if (failure.isPresent()) {
      throw failure.get();
    }
    try {
      timeout.check(
          Objects.hash(
              done,
              transformer.counters(),
              transformer.lag(),
              controller.counters(),
              trustees.stream().map(Trustee::counters).toList()));
    } catch (ZephException stalled) {
      String problem = controller.health().problem();
      throw problem == null
          ? stalled
          : new ZephException("the controllers have stopped: " + problem, stalled);
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }
}
