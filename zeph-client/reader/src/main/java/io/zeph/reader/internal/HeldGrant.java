package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.reader.Grant;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.wire.MalformedException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A grant or a pass that a certified owner has signed for this reader, with its keys opened.
 *
 * @param expected whether the reader asked for this owner. Any owner can claim any stream.
 * @param pass what to show with each request; null for a grant that the transformer stores
 */
public record HeldGrant(
    Identity signer,
    boolean expected,
    String stream,
    long issuedAt,
    GrantTerms terms,
    GrantKeys keys,
    Schema schema,
    @Nullable SignedCommand pass) {

  /**
   * Verifies the owner's signature and decrypts the keys. Without the signature, the server could
   * make up a grant, and then any history that it likes.
   */
  static HeldGrant check(
      SignedCommand signed, ReaderSession.Settings reader, Trust issuer, boolean expected) {
    SignedCommand.Body body = signed.body();
    Identity owner;
    try {
      // The signer chose the date, so a revocation counts whatever it says.
      owner =
          issuer
              .withoutExpiry()
              .verify(body.certificate(), Role.OWNER, Instant.ofEpochMilli(body.issuedAt()));
    } catch (UntrustedException e) {
      throw refused(body, "its owner's certificate is refused: " + e.getMessage());
    }
    GrantTerms terms =
        body.command() instanceof StorageCommand.Grant grant
            ? grant.terms()
            : body.command() instanceof StorageCommand.Pass pass ? pass.terms() : null;
    if (terms == null
        || !signed.isSignedBy(owner.keys())
        || !GrantTerms.hash(signed.sealedKeys()).equals(terms.keysHash())) {
      throw refused(body, "its owner has not signed it");
    }
    if (!body.deployment().equals(reader.topics().deployment())) {
      throw refused(body, "it is for another deployment");
    }
    GrantKeys keys;
    Schema schema;
    try {
      keys =
          reader
              .keys()
              .open(GrantKeys.LABEL, terms.id(), signed.sealedKeys())
              .map(GrantKeys.FORMAT::decode)
              .orElseThrow(() -> refused(body, "it is for another key"));
      schema = SchemaParser.parse("the grant's schema", keys.schemaYaml());
    } catch (MalformedException | InvalidInputException e) {
      // The cause would quote a stranger's text.
      throw refused(body, "it is damaged, or from a newer release of Zeph");
    }
    if (schema.skipTicks() % terms.resolution() != 0) {
      throw refused(body, "its resolution does not fit its schema");
    }
    return new HeldGrant(
        owner,
        expected,
        body.stream(),
        body.issuedAt(),
        terms,
        keys,
        schema,
        body.command() instanceof StorageCommand.Pass ? signed.withoutKeys() : null);
  }

  public String owner() {
    return signer.name();
  }

  void requireUnrevoked(Trust issuer) {
    if (issuer.isRevoked(signer)) {
      throw new ZephException(
          "cannot use a grant for "
              + Suggestions.quote(stream)
              + ": its owner's certificate is revoked");
    }
  }

  /** The attributes that it tells something about. */
  private List<String> attributes() {
    Set<Bytes> granted = Set.copyOf(terms.columns());
    return schema.columns().stream()
        .filter(column -> granted.contains(column.id()))
        .flatMap(column -> column.sources().stream())
        .distinct()
        .toList();
  }

  Instant time(long tick) {
    return Instant.ofEpochMilli(
        Math.min(tick, Long.MAX_VALUE / schema.tickMillis()) * schema.tickMillis());
  }

  Grant outline() {
    return new Grant(
        owner(),
        terms.view(),
        stream,
        attributes(),
        time(terms.range().from()),
        time(terms.range().until()),
        Duration.ofMillis(terms.resolution() * schema.tickMillis()),
        !terms.rawAttributes().isEmpty());
  }

  /** For a refusal. */
  String describe() {
    return "%s has %s from %s until %s in windows of %s%s"
        .formatted(
            Suggestions.quote(terms.view()),
            String.join(", ", attributes()),
            time(terms.range().from()),
            time(terms.range().until()),
            Durations.format(terms.resolution() * schema.tickMillis()),
            terms.rawAttributes().isEmpty() ? "" : ", with single readings");
  }

  private static ZephException refused(SignedCommand.Body body, String cause) {
    return new ZephException(
        "cannot use a grant for " + Suggestions.quote(body.stream()) + ": " + cause);
  }
}
