package io.zeph.reader;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.internal.ReaderSession;
import io.zeph.reader.internal.TrustState;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads encrypted history: the transformer adds, and this verifies and decrypts. Thread-safe,
 * unlike the streams that it opens.
 *
 * <pre>{@code
 * try (HistoryReader reader = HistoryReader.builder()
 *     .transport(HistoryTransport.kafka("zeph", Map.of("bootstrap.servers", "localhost:9092")))
 *     .key(keyText).issuerCertificate(issuerPem).serviceCertificate(servicePem).build()) {
 *   reader.open("watch", "ada").totals(List.of("heartrate"), from, until, Duration.ofHours(1))
 *       .forEach(hour -> System.out.println(hour.isComplete() ? hour.mean("heartrate") : hour.missing()));
 * }
 * }</pre>
 *
 * <p>Its methods throw {@link PolicyRefusedException} for what no grant covers, {@link
 * InvalidInputException} for a wrong argument, and {@link ZephException} for any other failure.
 */
public final class HistoryReader implements AutoCloseable {
  private final HistoryTransport transport;
  private final ReaderSession session;

  private HistoryReader(ReaderSession.Settings settings, HistoryTransport transport) {
    this.transport = transport;
    this.session = new ReaderSession(settings, transport);
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** The text of a new key file, which is secret. */
  public static String newKey() {
    return KeyText.format(Secret.random(KeyText.LENGTH, new SecureRandom()));
  }

  /** The line that owners grant to, from the text of a key file. */
  public static String publicKey(String keyText) {
    return ReaderText.formatKey(keys(keyText).publicKeys());
  }

  /**
   * Every grant that the transformer holds for this key, each checked against its owner's
   * signature. One that fails is left out, and {@link #open} says why.
   */
  public List<Grant> grants() {
    return session.grants(unusable -> {});
  }

  /**
   * A stream under all of its grants as they are now. Open it again to get a running grant's news.
   * Its totals are verified only if the owner is {@link Builder#owner named} or was pinned.
   */
  public StreamHistory open(String stream) {
    return new StreamHistory(session.open(stream, null));
  }

  /** A stream under the grants of this owner alone, who is thereby pinned for it. */
  public StreamHistory open(String stream, String owner) {
    return new StreamHistory(session.open(stream, null, Objects.requireNonNull(owner)));
  }

  /** A stream as its owner sees it, with a pass that the owner's controller made for this key. */
  public StreamHistory openWithPass(String pass) {
    return new StreamHistory(session.openWithPass(pass));
  }

  /** Closes the transport. */
  @Override
  public void close() {
    transport.close();
  }

  private static PrivateKeys keys(String keyText) {
    return PrivateKeys.fromSeed(KeyText.parse("the reader's key", keyText));
  }

  /** Collects settings. A transport, a key and both certificates are required. */
  public static final class Builder {
    private Topics topics = new Topics(Topics.DEFAULT_DEPLOYMENT);
    private @Nullable HistoryTransport transport;
    private @Nullable PrivateKeys keys;
    private @Nullable Trust issuer;
    private @Nullable Bytes service;
    private @Nullable String owner;
    private @Nullable Path stateDirectory;
    private final List<String> revocationLists = new ArrayList<>();
    private Clock clock = Clock.systemUTC();

    private Builder() {}

    /** The way to the transformer. */
    public Builder transport(HistoryTransport way) {
      transport = way;
      return this;
    }

    /** The deployment's name. The default is {@code zeph}. */
    public Builder deployment(String name) {
      topics = new Topics(name);
      return this;
    }

    /** The text of the reader's key file. */
    public Builder key(String keyText) {
      keys = keys(keyText);
      return this;
    }

    /** The certificate, in PEM, of the issuer that certifies owners and the service. */
    public Builder issuerCertificate(String pem) {
      issuer = parse("the issuer's", pem, Trust::of);
      return this;
    }

    /** The service's certificate, in PEM. */
    public Builder serviceCertificate(String pem) {
      service = parse("the service's", pem, der -> der);
      return this;
    }

    /**
     * Adds the issuer's revocation list in PEM, beside those that come from the transformer. The
     * reader then trusts nobody once all lists that it knows have expired.
     */
    public Builder revocationList(String pem) {
      revocationLists.add(pem);
      return this;
    }

    /**
     * Where revocations and pinned owners are kept. Without it, they last until the reader closes.
     */
    public Builder stateDirectory(Path directory) {
      stateDirectory = directory;
      return this;
    }

    /** Believes only this owner's grants, and pins that owner for each stream that it opens. */
    public Builder owner(String name) {
      owner = name;
      return this;
    }

    /** The clock that dates requests. */
    public Builder clock(Clock source) {
      clock = source;
      return this;
    }

    /** Checks the service's certificate. Nothing is sent yet. */
    public HistoryReader build() {
      if (transport == null || keys == null || issuer == null || service == null) {
        throw new InvalidInputException("a reader needs a transport, a key and both certificates");
      }
      return new HistoryReader(
          new ReaderSession.Settings(
              topics,
              keys,
              withLists(issuer),
              service,
              owner,
              clock,
              new TrustState(stateDirectory)),
          transport);
    }

    private Trust withLists(Trust pinned) {
      try {
        Trust trust = pinned;
        for (String pem : revocationLists) {
          trust = trust.withRevocations(pem);
        }
        return trust;
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException("cannot use a revocation list: " + e.getMessage());
      }
    }

    private static <T> T parse(String whose, String pem, Function<Bytes, T> parser) {
      try {
        return parser.apply(Pem.decodeCertificate(pem));
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(whose + " certificate cannot be read: " + e.getMessage());
      }
    }
  }
}
