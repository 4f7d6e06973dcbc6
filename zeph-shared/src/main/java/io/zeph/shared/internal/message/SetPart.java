package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A part of a window's set, as the trustees are shown it. Every part repeats the signed header.
 *
 * @param signature the service's, over the header's hash
 * @param descriptors no two of which, in any parts, include the same member
 */
public record SetPart(Header header, Bytes signature, int number, List<Descriptor> descriptors) {
  public static final Format<SetPart> FORMAT = Format.of(FormatId.SET_PART, SetPart.class);
  public static final String LABEL = "zeph/v1/set-signature";

  /** Keeps a part under Kafka's limit with the most trustees. */
  public static final int MAX_DESCRIPTORS = 2000;

  /** A full batch takes up to so many times the bytes of one stream's descriptor. */
  private static final int BATCH_WEIGHT = 4;

  /**
   * Names a set.
   *
   * @param route repeats the plan's, as do {@code trustees} (their ids), so that a trustee without
   *     the plan can say so
   * @param parts the {@link #digest} of each
   */
  public record Header(
      Bytes plan, String route, List<Bytes> trustees, Window window, List<Bytes> parts) {
    /** The hash that a new set gets. A reader takes it from {@link Received}. */
    public Bytes hash() {
      return headerHash(FORMAT.encode(new SetPart(this, Bytes.EMPTY, 0, List.of())));
    }
  }

  /** A part with its bytes. Hashes are of those, so they stay the same when the format changes. */
  public record Received(SetPart part, Bytes message, Bytes setHash) {
    public static Received of(byte[] message) {
      return new Received(FORMAT.decode(message), Bytes.of(message), headerHash(message));
    }

    /** Whether the service signed the header, and the header lists these descriptors here. */
    public boolean isSignedBy(PublicKeys service) {
      return part.number >= 0
          && part.number < part.header.parts().size()
          && part.header.parts().get(part.number).equals(descriptorsHash(message.toArray()))
          && service.verify(LABEL, setHash, part.signature);
    }
  }

  private record UpToHeader(Header header) {}

  private record UpToNumber(Header header, Bytes signature, int number) {}

  /** The most parts that a set of so many members can have. */
  public static int mostParts(int members) {
    return members / (MAX_DESCRIPTORS / BATCH_WEIGHT) + 2;
  }

  /** Cuts a set into signed parts. */
  public static List<SetPart> of(
      Bytes plan,
      String route,
      List<Bytes> trustees,
      Window window,
      List<Descriptor> set,
      PrivateKeys service) {
    List<List<Descriptor>> pieces =
        Chunks.bySize(set, each -> each.members().size() == 1 ? 1 : BATCH_WEIGHT, MAX_DESCRIPTORS);
    Header header =
        new Header(plan, route, trustees, window, pieces.stream().map(SetPart::digest).toList());
    Bytes signature = service.sign(LABEL, header.hash());
    return IntStream.range(0, pieces.size())
        .mapToObj(number -> new SetPart(header, signature, number, pieces.get(number)))
        .toList();
  }

  private static Bytes digest(List<Descriptor> descriptors) {
    Header any = new Header(Bytes.EMPTY, "", List.of(), new Window(0, 0), List.of());
    return descriptorsHash(FORMAT.encode(new SetPart(any, Bytes.EMPTY, 0, descriptors)));
  }

  /** Over a message up to the end of its header, and a zero for each later field. */
  private static Bytes headerHash(byte[] message) {
    int length = FORMAT.lengthOf(message, UpToHeader.class);
    return Hashes.sha256(
        "zeph/v1/trustee-set", ByteBuffer.allocate(length + 3).put(message, 0, length).array());
  }

  /**
   * Over a message's letter and version, eight zeros for the fields between, and its descriptors.
   */
  private static Bytes descriptorsHash(byte[] message) {
    int start = FORMAT.lengthOf(message, UpToNumber.class);
    int length = message.length - start;
    return Hashes.sha256(
        "zeph/v1/set-part",
        ByteBuffer.allocate(10 + length)
            .put(message, 0, 2)
            .putLong(0)
            .put(message, start, length)
            .array());
  }
}
