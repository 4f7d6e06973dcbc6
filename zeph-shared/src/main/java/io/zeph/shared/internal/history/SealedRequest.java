package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.Box;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.shared.internal.wire.WireName;
import java.util.Optional;

/**
 * An encrypted {@link ReaderRequest} on its way to a stream's partition of the records topic. Only
 * the reader and the service can derive the keys of the request and of its answer, so decrypting
 * either also proves who sent it.
 *
 * @param id random, and the answer's key in its topic
 * @param stream empty for a list of grants, which goes to every partition
 */
@WireName("SealedQuestion")
public record SealedRequest(PublicKeys reader, Bytes id, String stream, Bytes box) {
  public static final Format<SealedRequest> FORMAT =
      Format.of(FormatId.SEALED_QUESTION, SealedRequest.class);
  public static final int ID_LENGTH = 16;

  public SealedRequest {
    if (id.length() != ID_LENGTH || !(stream.isEmpty() || Names.isValid(stream))) {
      throw new IllegalArgumentException("a request has an id, and a stream or none");
    }
  }

  /** A {@link ReaderAnswer} on its way back. */
  public record Answer(Bytes box) {
    public static final Format<Answer> FORMAT = Format.of(FormatId.SEALED_ANSWER, Answer.class);
  }

  /** Seals a request under the X25519 secret between its reader and the service. */
  public static SealedRequest of(
      ReaderRequest request,
      PublicKeys reader,
      Bytes id,
      String stream,
      Secret agreed,
      Topics topics) {
    Box box =
        new SealedRequest(reader, id, stream, Bytes.EMPTY).box("zeph/v1/question", agreed, topics);
    return new SealedRequest(reader, id, stream, box.seal(ReaderRequest.FORMAT.encode(request)));
  }

  /** Empty unless the reader wrote it. Throws {@link MalformedException} if it wrote nonsense. */
  public Optional<ReaderRequest> open(Secret agreed, Topics topics) {
    return box("zeph/v1/question", agreed, topics).open(box).map(ReaderRequest.FORMAT::decode);
  }

  public byte[] sealAnswer(ReaderAnswer reply, Secret agreed, Topics topics) {
    return Answer.FORMAT.encode(
        new Answer(box("zeph/v1/answer", agreed, topics).seal(ReaderAnswer.FORMAT.encode(reply))));
  }

  /** Empty unless the service wrote it, for this request. */
  public Optional<ReaderAnswer> openAnswer(byte[] answer, Secret agreed, Topics topics) {
    return box("zeph/v1/answer", agreed, topics)
        .open(Answer.FORMAT.decode(answer).box())
        .map(ReaderAnswer.FORMAT::decode);
  }

  private Box box(String label, Secret agreed, Topics topics) {
    return new Box(
        Kdf.derive(
            agreed,
            label,
            32,
            Bytes.utf8(topics.deployment()).toArray(),
            reader.id().toArray(),
            id.toArray(),
            Bytes.utf8(stream).toArray()));
  }
}
