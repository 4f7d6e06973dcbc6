package io.zeph.server;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.server.internal.kafka.TopicLayout;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.server.internal.runtime.TrustSource;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.kafka.KafkaJars;
import io.zeph.shared.internal.kafka.UnsafeSettings;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings of a transformer. Kafka, an identity and an issuer are required. */
public final class TransformerConfig {
  private static final Logger LOG = LoggerFactory.getLogger(TransformerConfig.class);

  private final Map<String, Object> kafka;
  private final Topics topics;
  private final String serviceName;
  private final Bytes certificate;
  private final PrivateKeys keys;
  private final TrustSource trust;
  private final TimeLimits timing;
  private final List<Bytes> trustees;
  private final @Nullable Path setups;
  private final int partitions;
  private final int requestPartitions;
  private final @Nullable String instanceId;
  private final Clock clock;

  private TransformerConfig(Builder builder) {
    kafka = Map.copyOf(builder.kafka);
    if (!kafka.containsKey(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG)) {
      throw new InvalidInputException("the Kafka property bootstrap.servers is required");
    }
    UnsafeSettings.refuse(kafka);
    if (builder.key == null || builder.certificate == null || builder.issuer == null) {
      throw new InvalidInputException("the transformer needs an identity and an issuer");
    }
    topics = builder.topics;
    keys = PrivateKeys.fromSeed(builder.key);
    trust = new TrustSource(builder.issuer, builder.revocationList);
    clock = builder.clock;
    serviceName = certifiedName(builder.certificate);
    certificate = builder.certificate;
    trustees = List.copyOf(builder.trustees);
    setups = builder.setups;
    requireUsableTrustees();
    timing =
        new TimeLimits(
            builder.readyTimeout,
            builder.controllerTimeout,
            builder.tokenTimeout,
            builder.trusteeTimeout,
            builder.backlogTimeout,
            maxLatePeriod(builder.maxLatePeriod),
            builder.clockSkew,
            builder.retention);
    partitions = builder.partitions;
    requestPartitions = builder.requestPartitions == null ? partitions : builder.requestPartitions;
    instanceId = builder.instanceId;
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  Map<String, Object> kafka() {
    return kafka;
  }

  Map<String, Object> streamsSettings() {
    return ServerClients.streams(kafka, topics.deployment(), instanceId);
  }

  Clock clock() {
    return clock;
  }

  TopicSetup topicSetup() {
    return new TopicSetup(topics, kafka);
  }

  String applicationId() {
    return ServerClients.applicationId(topics.deployment(), kafka);
  }

  ServiceContext connect(TopicSetup setup) {
    return new ServiceContext(
        topics,
        setup.ensure(new Partitions(partitions, requestPartitions, partitions)),
        serviceName,
        keys,
        certificate,
        trust,
        timing,
        () -> trustees,
        new Setups(setups, LOG::warn));
  }

  /** A window cannot recover once Kafka has deleted what its controllers have yet to read. */
  private Duration maxLatePeriod(@Nullable Duration given) {
    Duration wanted = Objects.requireNonNullElse(given, TimeLimits.DEFAULT.maxLatePeriod());
    Duration kept = new TopicLayout(topics, kafka).longestAbsence().orElse(wanted);
    if (kept.compareTo(wanted) >= 0) {
      return wanted;
    }
    if (given != null) {
      throw new InvalidInputException(
          "the maximum late period is longer than Kafka keeps requests: set the Kafka properties"
              + " topic.requests.retention.ms and topic.trustees.retention.ms to at least "
              + given.toMillis());
    }
    return kept;
  }

  private String certifiedName(Bytes certificate) {
    try {
      // A later list may be waiting in the deployment.
      Identity identity =
          trust.get().withoutExpiry().verify(certificate, Role.SERVICE, clock.instant());
      if (!identity.keys().equals(keys.publicKeys())) {
        throw new InvalidInputException("the service's certificate is for another key");
      }
      return identity.name();
    } catch (UntrustedException e) {
      throw new InvalidInputException("the service's certificate is refused: " + e.getMessage());
    }
  }

  /** One trustee's lapsed certificate must not keep all other queries from running. */
  private void requireUsableTrustees() {
    if (trustees.size() > Committee.MAX_TRUSTEES) {
      throw new InvalidInputException(
          "a deployment has at most " + Committee.MAX_TRUSTEES + " trustees");
    }
    for (int i = 0; i < trustees.size(); i++) {
      try {
        keys.agree(
            trust
                .get()
                .withoutExpiry()
                .verify(trustees.get(i), Role.TRUSTEE, clock.instant())
                .keys());
      } catch (UntrustedException e) {
        LOG.warn("No plan will list trustee {}: {}", i + 1, e.getMessage());
      } catch (WeakKeyException e) {
        throw new InvalidInputException(
            "the certificate of trustee %d is refused: %s".formatted(i + 1, e.getMessage()));
      }
    }
  }

  /** Collects settings. Each method throws {@link InvalidInputException} for a wrong value. */
  public static final class Builder {
    private final Map<String, Object> kafka = new HashMap<>();
    private Topics topics = new Topics(Topics.DEFAULT_DEPLOYMENT);
    private @Nullable Secret key;
    private @Nullable Bytes certificate;
    private @Nullable Trust issuer;
    private @Nullable Path revocationList;
    private @Nullable Path setups;
    private @Nullable String instanceId;
    private int partitions = 4;
    private @Nullable Integer requestPartitions;
    private Duration readyTimeout = TimeLimits.DEFAULT.readyTimeout();
    private Duration controllerTimeout = TimeLimits.DEFAULT.controllerTimeout();
    private Duration tokenTimeout = TimeLimits.DEFAULT.tokenTimeout();
    private Duration trusteeTimeout = TimeLimits.DEFAULT.trusteeTimeout();
    private final List<Bytes> trustees = new ArrayList<>();
    private Duration backlogTimeout = TimeLimits.DEFAULT.backlogTimeout();
    private @Nullable Duration maxLatePeriod;
    private Duration clockSkew = TimeLimits.DEFAULT.clockSkew();
    private @Nullable Duration retention;
    private Clock clock = Clock.systemUTC();

    private Builder() {}

    /** The brokers, as {@code HOST:PORT} with commas between. */
    public Builder bootstrapServers(String servers) {
      return kafkaProperties(Map.of(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, servers));
    }

    /** Adds properties of Kafka Streams or of its clients. */
    public Builder kafkaProperties(Map<?, ?> properties) {
      properties.forEach((name, value) -> kafka.put(name.toString(), value));
      return this;
    }

    /** The prefix of the deployment's topics. The default is {@code zeph}. */
    public Builder deployment(String name) {
      topics = new Topics(name);
      return this;
    }

    /** The text of the service's key file, and its certificate in PEM. */
    public Builder identity(String keyText, String certificatePem) {
      key = KeyText.parse("the service's key", keyText);
      certificate = parse("the service's certificate", () -> Pem.decodeCertificate(certificatePem));
      return this;
    }

    /** The certificate, in PEM, of the issuer that certifies owners and the service. */
    public Builder issuerCertificate(String certificatePem) {
      issuer =
          parse("the issuer's certificate", () -> Trust.of(Pem.decodeCertificate(certificatePem)));
      return this;
    }

    /**
     * A file with the issuer's revocation list in PEM. It is read again when it changes, and
     * reaches every party. With it, the transformer trusts nobody once all lists that it knows have
     * expired.
     */
    public Builder revocationListFile(Path file) {
      revocationList = file;
      return this;
    }

    /** The folder of files from {@code zeph issuer setup}, for proved functions that need one. */
    public Builder setupDirectory(Path directory) {
      setups = directory;
      return this;
    }

    /** Where this instance keeps its stores. They are rebuilt from Kafka if they are lost. */
    public Builder stateDirectory(Path directory) {
      kafka.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
      return this;
    }

    /** A name that is this instance's alone and outlives restarts, which makes them quick. */
    public Builder instanceId(String id) {
      instanceId = id;
      return this;
    }

    /** The partitions of topics that have to be created. The default is 4. */
    public Builder partitions(int count) {
      partitions = partitionCount(count);
      return this;
    }

    /**
     * The partitions of the topic that controllers read, if it has to be created. A controller
     * passes over the requests of all who share its partition. The default is {@link #partitions}.
     */
    public Builder requestPartitions(int count) {
      requestPartitions = partitionCount(count);
      return this;
    }

    /** The silence after which a controller is left out of a window. The default is 5 s. */
    public Builder readyTimeout(Duration timeout) {
      readyTimeout = bounded("the ready timeout", timeout);
      return this;
    }

    /**
     * How long a window waits for silent controllers that hold over a tenth of its complete
     * streams. The default is 15 min.
     */
    public Builder controllerTimeout(Duration timeout) {
      controllerTimeout = bounded("the controller timeout", timeout);
      return this;
    }

    /** How long a window waits for a member's token before it is withheld. The default is 5 min. */
    public Builder tokenTimeout(Duration timeout) {
      tokenTimeout = bounded("the token timeout", timeout);
      return this;
    }

    /** Adds a trustee, by its certificate in PEM. A plan lists those whom its owners trust. */
    public Builder trusteeCertificate(String certificatePem) {
      trustees.add(parse("a trustee's certificate", () -> Pem.decodeCertificate(certificatePem)));
      return this;
    }

    /** How long a window waits for a trustee before it is withheld. The default is 1 day. */
    public Builder trusteeTimeout(Duration timeout) {
      trusteeTimeout = bounded("the trustee timeout", timeout);
      return this;
    }

    /** How long uploads of old readings can hold past windows open. The default is 10 min. */
    public Builder backlogTimeout(Duration timeout) {
      backlogTimeout = bounded("the backlog timeout", timeout);
      return this;
    }

    /**
     * The upper limit of a query's {@code LATE_PERIOD}, in which its windows still recover. Zero
     * turns recovery off. The default is 7 days, or the retention of the topics {@code requests}
     * and {@code trustees} if that is shorter.
     */
    public Builder maxLatePeriod(Duration period) {
      if (period.isNegative()) {
        throw new InvalidInputException("the maximum late period must not be negative");
      }
      maxLatePeriod = period.isZero() ? period : bounded("the maximum late period", period);
      return this;
    }

    /** How far ahead of the transformer's clock a record may be. The default is 1 h. */
    public Builder clockSkew(Duration skew) {
      clockSkew = bounded("the clock skew", skew);
      return this;
    }

    /** How long ciphertexts stay available to later queries. By default they stay for ever. */
    public Builder retention(Duration time) {
      retention = bounded("the retention", time);
      return this;
    }

    /** The clock that deadlines follow. */
    public Builder clock(Clock source) {
      clock = source;
      return this;
    }

    /** Checks the settings against each other. */
    public TransformerConfig build() {
      KafkaJars.requireStreams("the transformer", 4, 4);
      return new TransformerConfig(this);
    }

    private static int partitionCount(int count) {
      if (count < 1) {
        throw new InvalidInputException("the number of partitions must be at least 1");
      }
      return count;
    }

    private static Duration bounded(String what, Duration time) {
      if (time.isNegative() || time.isZero() || time.toDays() > 36_600) {
        throw new InvalidInputException(what + " must be above zero and at most 100 years");
      }
      return time;
    }

    private static <T> T parse(String what, Supplier<T> parser) {
      try {
        return parser.get();
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(what + " cannot be read: " + e.getMessage());
      }
    }
  }
}
