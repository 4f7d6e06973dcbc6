package io.zeph.tests.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.tests.world.Reader;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A certified owner without a controller, who signs whatever a test wants. */
final class Stranger {
  static final String STREAM = "junk";

  private final World world;
  private final PrivateKeys keys;
  private final Bytes certificate;

  Stranger(World world) {
    this.world = world;
    keys = PrivateKeys.generate(world.random());
    certificate =
        world.issuer().issue(Role.OWNER, "eve", keys.publicKeys(), Instant.EPOCH, Archive.at(3600));
  }

  /** Enrols its stream, as a copy of another. */
  void announce(Annotation model) {
    Bytes annotation =
        Bytes.of(
            Annotation.FORMAT.encode(
                new Annotation(
                    model.deployment(),
                    STREAM,
                    1,
                    certificate,
                    model.schema(),
                    model.tickMillis(),
                    model.skipTicks(),
                    Map.of(),
                    model.policy(),
                    0,
                    model.epochs())));
    world
        .logs()
        .append(
            world.topics().records(),
            STREAM,
            SignedAnnotation.FORMAT.encode(
                new SignedAnnotation(annotation, keys.sign(SignedAnnotation.LABEL, annotation))));
  }

  /** A grant whose keys are nonsense. */
  SignedCommand grant(Reader grantee, long version) {
    Bytes id = Bytes.of(new byte[GrantTerms.ID_LENGTH]);
    PublicKeys key = grantee.keys().publicKeys();
    Bytes sealed = key.seal(GrantKeys.LABEL, id, new byte[] {1, 2, 3}, world.random());
    GrantTerms terms =
        new GrantTerms(
            id, "week", key, List.of(), List.of(), TickRange.ALL, 1, GrantTerms.hash(sealed));
    return sign(new StorageCommand.Grant(terms), version, sealed);
  }

  SignedCommand sign(StorageCommand command, long version, Bytes sealedKeys) {
    return SignedCommand.sign(
        new SignedCommand.Body(
            world.topics().deployment(), STREAM, version, world.now(), certificate, command),
        sealedKeys,
        keys);
  }

  /** Anybody's order as its own, for any place. */
  SignedCommand signAgain(SignedCommand signed, String deployment, String stream) {
    SignedCommand.Body body = signed.body();
    return SignedCommand.sign(
        new SignedCommand.Body(
            deployment, stream, body.version(), body.issuedAt(), certificate, body.command()),
        signed.sealedKeys(),
        keys);
  }

  void send(SignedCommand command) {
    world.logs().append(world.topics().records(), STREAM, SignedCommand.FORMAT.encode(command));
  }
}
