package io.zeph.reader;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantRef;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.schema.Column;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Answers one reader from memory. It enforces no grant, so every refusal is the reader's own. */
final class FakeTransformer implements HistoryTransport {
  private static final Topics TOPICS = new Topics(Topics.DEFAULT_DEPLOYMENT);
  private static final Instant NOW = StoredStream.hour(100);
  private static final Instant EXPIRY = StoredStream.hour(1000);

  /** Changes each answer before it is sealed. */
  UnaryOperator<ReaderAnswer> lie = UnaryOperator.identity();

  int sumRequests;

  private final SecureRandom random = new SecureRandom();
  private final Issuer issuer = Issuer.create("issuer", StoredStream.START, EXPIRY, random);
  private final PrivateKeys service = PrivateKeys.generate(random);
  private final String readerKey = HistoryReader.newKey();
  private final Map<String, StoredStream> streams = new HashMap<>();
  private final Map<GrantRef, SignedCommand> grants = new LinkedHashMap<>();

  HistoryReader.Builder reader() {
    return HistoryReader.builder()
        .transport(this)
        .key(readerKey)
        .issuerCertificate(Pem.encodeCertificate(issuer.certificate()))
        .serviceCertificate(Pem.encodeCertificate(certify(Role.SERVICE, "service", service)))
        .clock(Clock.fixed(NOW, ZoneOffset.UTC));
  }

  /** Stores a stream, and a certified owner's grant of some of its hours to the reader. */
  void grant(String owner, StoredStream stream, int fromHour, int untilHour) {
    PublicKeys grantee = ReaderText.parseKey(HistoryReader.publicKey(readerKey));
    Bytes id = Bytes.of(Secret.random(GrantTerms.ID_LENGTH, random).expose());
    TickRange range =
        new TickRange(StoredStream.FIRST_TICK + fromHour, StoredStream.FIRST_TICK + untilHour);
    Bytes keys =
        grantee.seal(GrantKeys.LABEL, id, GrantKeys.FORMAT.encode(stream.keys(range)), random);
    List<Bytes> columns = StoredStream.SCHEMA.columns().stream().map(Column::id).toList();
    GrantTerms terms =
        new GrantTerms(
            id, "view", grantee, columns, List.of("level"), range, 1, GrantTerms.hash(keys));
    PrivateKeys signer = PrivateKeys.generate(random);
    SignedCommand.Body body =
        new SignedCommand.Body(
            TOPICS.deployment(),
            stream.id,
            1,
            NOW.toEpochMilli(),
            certify(Role.OWNER, owner, signer),
            new StorageCommand.Grant(terms));
    streams.put(stream.id, stream);
    grants.put(new GrantRef(stream.id, id, "view"), SignedCommand.sign(body, keys, signer));
  }

  void endGrants() {
    grants.clear();
  }

  @Override
  public List<byte[]> exchange(byte[] question) {
    SealedRequest sealed = SealedRequest.FORMAT.decode(question);
    Secret agreed = service.agree(sealed.reader());
    ReaderAnswer answer = answer(sealed.stream(), sealed.open(agreed, TOPICS).orElseThrow());
    return List.of(sealed.sealAnswer(lie.apply(answer), agreed, TOPICS));
  }

  private ReaderAnswer answer(String stream, ReaderRequest request) {
    ReaderRequest.Subject subject = request.subject();
    if (subject instanceof ReaderRequest.GrantList) {
      List<GrantRef> found =
          grants.keySet().stream()
              .filter(ref -> stream.isEmpty() || ref.stream().equals(stream))
              .toList();
      return new ReaderAnswer.GrantList(0, 1, found, false);
    }
    if (subject instanceof ReaderRequest.Keys) {
      return new ReaderAnswer.Keys(grants.get(new GrantRef(stream, request.grant(), "view")));
    }
    if (subject instanceof ReaderRequest.Sums sums) {
      sumRequests++;
      List<Segment> segments = new ArrayList<>();
      for (int i = 1; i < sums.borders().size(); i++) {
        segments.addAll(
            streams.get(stream).segments(sums.borders().get(i - 1), sums.borders().get(i)));
      }
      return new ReaderAnswer.Sums(segments, List.of());
    }
    if (subject instanceof ReaderRequest.Events events) {
      TickRange range = events.range();
      return new ReaderAnswer.Events(
          List.copyOf(streams.get(stream).payloads.subMap(range.from(), range.until()).values()),
          null);
    }
    return new ReaderAnswer.Revocations(List.of(), null);
  }

  private Bytes certify(Role role, String name, PrivateKeys keys) {
    return issuer.issue(role, name, keys.publicKeys(), StoredStream.START, EXPIRY);
  }
}
