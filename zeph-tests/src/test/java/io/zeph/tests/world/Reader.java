package io.zeph.tests.world;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.text.KeyText;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.UnaryOperator;

/** A reader of history with a key of its own, whose questions go through a world's topics. */
public final class Reader implements HistoryTransport {
  private final World world;
  private final PrivateKeys keys;
  private UnaryOperator<ReaderAnswer> lie = UnaryOperator.identity();
  private boolean listsHidden;
  private int questions;

  public Reader(World world) {
    this(world, PrivateKeys.generate(world.random()));
  }

  public Reader(World world, PrivateKeys keys) {
    this.world = world;
    this.keys = keys;
  }

  public PrivateKeys keys() {
    return keys;
  }

  public String publicKey() {
    return ReaderText.formatKey(keys.publicKeys());
  }

  public int questions() {
    return questions;
  }

  /** Makes the service change its answers about history before it seals them. */
  public void beLiedTo(UnaryOperator<ReaderAnswer> change) {
    lie = change;
  }

  /** Makes the service deny that there are revocation lists. */
  public void hideLists() {
    listsHidden = true;
  }

  /** The library, as of the world's present time. */
  public HistoryReader library() {
    return builder().build();
  }

  public HistoryReader.Builder builder() {
    return HistoryReader.builder()
        .transport(this)
        .deployment(world.topics().deployment())
        .key(KeyText.format(keys.seed()))
        .issuerCertificate(Pem.encodeCertificate(world.issuer().certificate()))
        .serviceCertificate(Pem.encodeCertificate(world.serviceCertificate()))
        .clock(Clock.fixed(Instant.ofEpochMilli(world.now()), ZoneOffset.UTC));
  }

  /** Asks without any of the library's checks. */
  public ReaderAnswer ask(
      String stream, Bytes grant, SignedCommand pass, ReaderRequest.Subject subject) {
    SealedRequest sealed = seal(stream, new ReaderRequest(world.now(), grant, pass, subject));
    byte[] answer = exchange(SealedRequest.FORMAT.encode(sealed)).get(0);
    return sealed.openAnswer(answer, agreed(), world.topics()).orElseThrow();
  }

  public SealedRequest seal(String stream, ReaderRequest question) {
    Bytes id = Bytes.of(Secret.random(SealedRequest.ID_LENGTH, world.random()).expose());
    return SealedRequest.of(question, keys.publicKeys(), id, stream, agreed(), world.topics());
  }

  @Override
  public List<byte[]> exchange(byte[] question) {
    questions++;
    world.settle();
    SealedRequest sealed = SealedRequest.FORMAT.decode(question);
    String stream = sealed.stream();
    for (int partition = 0; partition < world.partitions(); partition++) {
      if (stream.isEmpty() || partition == world.service().partitions().ofStream(stream)) {
        world
            .logs()
            .append(new Logs.Message(world.topics().records(), partition, stream, question));
      }
    }
    world.settle();
    Secret agreed = agreed();
    String id = sealed.id().hex();
    return world.logs().of(world.topics().answers()).stream()
        .filter(message -> message.key().equals(id))
        .flatMap(message -> sealed.openAnswer(message.value(), agreed, world.topics()).stream())
        .map(reply -> sealed.sealAnswer(told(reply), agreed, world.topics()))
        .toList();
  }

  private ReaderAnswer told(ReaderAnswer truth) {
    if (truth instanceof ReaderAnswer.Revocations) {
      return listsHidden ? new ReaderAnswer.Revocations(List.of(), null) : truth;
    }
    return lie.apply(truth);
  }

  private Secret agreed() {
    return keys.agree(world.service().keys().publicKeys());
  }
}
