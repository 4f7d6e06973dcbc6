package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerTable;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Remembers the results of the product's slowest pure functions, across seeds. {@link RoleLoader}
 * sends each call of such a function to the public method here that has its name and arguments.
 */
public final class Memo {
  private static final Map<List<Object>, Object> RESULTS = Caches.map(100_000);

  private Memo() {}

  /** A signature that was made here needs no check. Any other gets the real one. */
  public static Bytes sign(PrivateKeys keys, String label, Bytes message) {
    PublicKeys signer = keys.publicKeys();
    Bytes signature = remember(() -> keys.sign(label, message), "sign", signer, label, message);
    remember(() -> true, "verify", signer, label, message, signature);
    return signature;
  }

  public static boolean verify(PublicKeys signer, String label, Bytes message, Bytes signature) {
    return remember(
        () -> signer.verify(label, message, signature),
        "verify",
        signer,
        label,
        message,
        signature);
  }

  /** Likewise, only what was not sealed here, to these keys and in this context, is decrypted. */
  public static Bytes seal(
      PublicKeys to, String label, Bytes context, byte[] plaintext, SecureRandom random) {
    long draw = random.nextLong();
    Bytes plain = Bytes.of(plaintext);
    Bytes sealed =
        remember(
            () -> to.seal(label, context, plaintext, new Dice(draw)),
            "seal",
            to,
            label,
            context,
            plain,
            draw);
    remember(() -> Optional.of(plain), "open", to, label, context, sealed);
    return sealed;
  }

  public static Optional<byte[]> open(PrivateKeys keys, String label, Bytes context, Bytes sealed) {
    return remember(
            () -> keys.open(label, context, sealed).map(Bytes::of),
            "open",
            keys.publicKeys(),
            label,
            context,
            sealed)
        .map(Bytes::toArray);
  }

  public static Secret agree(PrivateKeys keys, PublicKeys peer) {
    return remember(() -> keys.agree(peer), "agree", keys.publicKeys(), peer);
  }

  public static PrivateKeys fromSeed(Secret seed) {
    return remember(() -> PrivateKeys.fromSeed(seed), "fromSeed", Bytes.of(seed.expose()));
  }

  public static Trust of(Bytes issuerCertificate) {
    return remember(() -> Trust.of(issuerCertificate), "trust", issuerCertificate);
  }

  public static Identity parseUnverified(Bytes certificate) {
    return remember(() -> Trust.parseUnverified(certificate), "parseUnverified", certificate);
  }

  public static RevocationList read(Trust trust, Bytes list) {
    return remember(() -> trust.read(list), "read", trust.issuerCertificate(), list);
  }

  /** With the one schema, a statement's labels tell which it is. */
  public static Bytes report(
      DeviceKey key, ProofStatement statement, Bytes round, Bytes context, long[] values) {
    return remember(
        () -> key.report(statement, round, context, values),
        "report",
        key.commitment(),
        statement.labels(),
        round,
        context,
        Arrays.toString(values));
  }

  public static Schema parse(String source, String yaml) {
    return remember(() -> SchemaParser.parse(source, yaml), "parse", source, yaml);
  }

  public static BoundQuery bindStored(String sql, Schema schema) {
    return remember(() -> Binder.bindStored(sql, schema), "bindStored", sql, schema.yaml());
  }

  /** Controllers and trustees have the same tables. */
  public static Map<String, LedgerTable> tables(Ledger ledger) {
    return remember(ledger::tables, "tables");
  }

  @SuppressWarnings("unchecked") // A key starts with its function's name, which decides the type.
  private static <T> T remember(Supplier<T> function, Object... key) {
    List<Object> call = List.of(key);
    T result = (T) RESULTS.get(call);
    if (result == null) {
      result = function.get();
      RESULTS.put(call, result);
    }
    return result;
  }
}
