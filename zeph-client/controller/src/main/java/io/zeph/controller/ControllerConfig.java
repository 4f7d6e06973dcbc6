package io.zeph.controller;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.kafka.KafkaConnection;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.kafka.KafkaJars;
import io.zeph.shared.internal.kafka.UnsafeSettings;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.proved.Setups;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The settings of a {@link PrivacyController} or a {@link Trustee}. Immutable. */
public final class ControllerConfig {
  final Map<String, Object> kafka;
  final Path dataDirectory;
  private final @Nullable PostgresConfig postgres;
  final Clock clock;
  final Duration brokerTimeout;
  final PartySettings party;

  private ControllerConfig(Builder builder) {
    if (!builder.kafka.containsKey(Builder.BOOTSTRAP_SERVERS)) {
      throw new InvalidInputException("the controller needs " + Builder.BOOTSTRAP_SERVERS);
    }
    KafkaJars.requireClients("a controller or trustee", 3, 0);
    kafka = Map.copyOf(builder.kafka);
    UnsafeSettings.refuse(kafka);
    dataDirectory = required(builder.dataDirectory, "a data directory");
    postgres = builder.postgres;
    clock = builder.clock;
    brokerTimeout = builder.brokerTimeout;
    Bytes issuer = required(builder.issuer, "the issuer's certificate");
    Trust trust = PemInput.reading("the issuer's certificate", () -> Trust.of(issuer));
    for (Bytes list : builder.revocationLists) {
      Trust before = trust;
      trust = PemInput.reading("a revocation list", () -> before.withRevocations(list));
    }
    if (postgres != null && builder.keyStore == null) {
      throw new InvalidInputException(
          "a ledger in PostgreSQL needs a key store, which its standbys share");
    }
    party =
        new PartySettings(
            builder.topics,
            trust,
            required(builder.service, "the service's certificate"),
            List.copyOf(builder.trustees),
            builder.keyStore != null
                ? KeyStoreAdapters.toInternal(builder.keyStore)
                : new FileKeyStore(dataDirectory.resolve("ledger.key")),
            builder.leastDeltaExponent,
            builder.tokenRetention,
            builder.reservationTimeout,
            TimeBounds.CLOCK_SKEW_MILLIS,
            builder.parties,
            new Setups(builder.setups, LoggerFactory.getLogger(PrivacyController.class)::warn));
  }

  /** Starts a config. It needs brokers, a data directory and the two certificates. */
  public static Builder builder() {
    return new Builder();
  }

  LedgerHome ledgerOf(String role) {
    return LedgerFiles.home(dataDirectory, postgres == null ? null : postgres.settingsOf(role));
  }

  KafkaConnection connection(String input, String... outputs) {
    return new KafkaConnection(kafka, party.topics(), input, List.of(outputs), brokerTimeout);
  }

  private static <T> T required(@Nullable T value, String what) {
    if (value == null) {
      throw new InvalidInputException("the controller needs " + what);
    }
    return value;
  }

  /** Collects settings. A wrong one throws {@link InvalidInputException}. */
  public static final class Builder {
    private static final String BOOTSTRAP_SERVERS = "bootstrap.servers";

    private final Map<String, Object> kafka = new HashMap<>();
    private final List<Bytes> revocationLists = new ArrayList<>();
    private final List<Bytes> trustees = new ArrayList<>();
    private Topics topics = new Topics(Topics.DEFAULT_DEPLOYMENT);
    private @Nullable Path dataDirectory;
    private @Nullable PostgresConfig postgres;
    private @Nullable Path setups;
    private @Nullable Bytes issuer;
    private @Nullable Bytes service;
    private @Nullable ControllerKeyStore keyStore;
    private Clock clock = Clock.systemUTC();
    private Duration brokerTimeout = Duration.ofSeconds(10);
    private Duration tokenRetention = PartySettings.DEFAULT_TOKEN_RETENTION;
    private Duration reservationTimeout = PartySettings.DEFAULT_RESERVATION_TIMEOUT;
    private int leastDeltaExponent = Plan.DEFAULT_DELTA_EXPONENT;
    private int parties = 1;

    private Builder() {}

    /** Sets Kafka's {@code bootstrap.servers}. */
    public Builder bootstrapServers(String servers) {
      return kafkaProperties(Map.of(BOOTSTRAP_SERVERS, servers));
    }

    /**
     * Adds Kafka client properties. With the prefix {@code producer.} or {@code consumer.}, one
     * reaches only that client. One that could lose or double a message, such as {@code acks=0}, is
     * refused.
     */
    public Builder kafkaProperties(Map<?, ?> properties) {
      properties.forEach((key, value) -> kafka.put(key.toString(), value));
      return this;
    }

    /** The prefix of the topics, {@code zeph} by default. A ledger serves one deployment. */
    public Builder deployment(String name) {
      topics = new Topics(name);
      return this;
    }

    /** Where the ledger is kept. It must be a local disk that outlives the process. */
    public Builder dataDirectory(Path directory) {
      dataDirectory = directory;
      return this;
    }

    /**
     * Keeps the ledger in PostgreSQL, where a standby can take it over. The data directory then
     * holds only passing files. All processes need the same {@linkplain #keyStore key store}.
     */
    public Builder ledger(PostgresConfig database) {
      postgres = database;
      return this;
    }

    /** Pins the one issuer whose certificates count, in PEM. */
    public Builder issuerCertificate(String pem) {
      issuer = PemInput.certificate("the issuer's certificate", pem);
      return this;
    }

    /**
     * Adds the issuer's revocation list, in PEM, as {@link ProtocolParty#addRevocationList} does.
     */
    public Builder revocationList(String pem) {
      revocationLists.addAll(PemInput.revocationLists(pem));
      return this;
    }

    /** Names the one service whose plans are answered, by its certificate in PEM. */
    public Builder serviceCertificate(String pem) {
      service = PemInput.certificate("the service's certificate", pem);
      return this;
    }

    /**
     * Adds a trustee that owners may name as their light server under two-server, by its
     * certificate in PEM.
     */
    public Builder trusteeCertificate(String pem) {
      Bytes certificate = PemInput.certificate("a trustee's certificate", pem);
      trustees.add(
          PemInput.reading("a trustee's certificate", () -> Trust.parseUnverified(certificate))
              .certificate());
      return this;
    }

    /** What protects secrets at rest; by default the file {@code ledger.key} beside the ledger. */
    public Builder keyStore(ControllerKeyStore store) {
      keyStore = store;
      return this;
    }

    /** The clock for certificates, policy changes and restores. */
    public Builder clock(Clock clock) {
      this.clock = clock;
      return this;
    }

    /** How long a call waits for the brokers; 10 seconds by default. */
    public Builder brokerTimeout(Duration timeout) {
      brokerTimeout = positive("the broker timeout", timeout);
      return this;
    }

    /**
     * A sent token is kept for its query's late period, but no longer than this; 7 days by default.
     */
    public Builder tokenRetention(Duration retention) {
      tokenRetention = positive("the token retention", retention);
      return this;
    }

    /** How long a window may hold time and budget while it has no set; 7 days by default. */
    public Builder reservationTimeout(Duration timeout) {
      reservationTimeout = positive("the reservation timeout", timeout);
      return this;
    }

    /** Refuses plans whose masks may fail with a probability above 10^-exponent; 9 by default. */
    public Builder leastDeltaExponent(int exponent) {
      if (exponent < 1) {
        throw new InvalidInputException("the least exponent of delta must be at least 1");
      }
      leastDeltaExponent = exponent;
      return this;
    }

    /**
     * How many parties new owners are dealt out to; 1 by default. More protect nothing within one
     * ledger. They show what so many separate controllers would cost.
     */
    public Builder parties(int count) {
      if (count < 1) {
        throw new InvalidInputException("a controller needs at least one party");
      }
      parties = count;
      return this;
    }

    /** The folder of files from {@code zeph issuer setup}, for proved functions that need one. */
    public Builder setupDirectory(Path directory) {
      setups = directory;
      return this;
    }

    /** Checks that nothing is lacking. */
    public ControllerConfig build() {
      return new ControllerConfig(this);
    }

    private static Duration positive(String what, Duration duration) {
      if (duration.toMillis() <= 0) {
        throw new InvalidInputException(what + " must be at least a millisecond");
      }
      return duration;
    }
  }
}
