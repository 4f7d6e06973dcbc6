package io.zeph.reader;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.reader.internal.Session;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.KeyText;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.List;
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
 *   reader.open("watch").totals(List.of("heartrate"), from, until, Duration.ofHours(1))
 *       .forEach(hour -> System.out.println(hour.isComplete() ? hour.mean("heartrate") : hour.missing()));
 * }
 * }</pre>
 *
 * <p>Its methods throw {@link PolicyRefusedException} for what no grant covers, {@link
 * InvalidInputException} for a wrong argument, and {@link ZephException} for any other failure.
 */
public final class HistoryReader implements AutoCloseable {
  private final HistoryTransport transport;
  private final Session session;

  private HistoryReader(Session.Settings settings, HistoryTransport transport) {
    this.transport = transport;
    this.session = new Session(settings, transport);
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
   */
  public StreamHistory open(String stream) {
    return new StreamHistory(session.open(stream, null));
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

    /** Believes only this owner's grants. Without it, check {@link StreamHistory#owner}. */
    public Builder owner(String name) {
      owner = name;
      return this;
    }

    /** The clock that dates questions. */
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
          new Session.Settings(topics, keys, issuer, service, owner, clock), transport);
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
