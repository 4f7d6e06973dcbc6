package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A part of a window's set, as the trustees are shown it. Every part repeats the signed header.
 *
 * @param signature the service's, over the header's hash
 * @param descriptors in the order of their members, through all parts
 */
public record SetPart(Header header, Bytes signature, int number, List<Descriptor> descriptors) {
  public static final Format<SetPart> FORMAT = Format.of("part of a set", 'G', 1, SetPart.class);
  public static final String LABEL = "zeph/v1/set-signature";

  /** Keeps a part under Kafka's limit with the most trustees. */
  public static final int MAX_DESCRIPTORS = 2000;

  /**
   * Names a set.
   *
   * @param route repeats the plan's, as do {@code trustees} (their ids), so that a trustee without
   *     the plan can say so
   * @param parts the {@link #digest} of each
   */
  public record Header(
      Bytes plan, String route, List<Bytes> trustees, Window window, List<Bytes> parts) {
    public Bytes hash() {
      return Hashes.sha256(
          "zeph/v1/trustee-set", FORMAT.encode(new SetPart(this, Bytes.EMPTY, 0, List.of())));
    }
  }

  /** Cuts a set into signed parts. */
  public static List<SetPart> of(
      Bytes plan,
      String route,
      List<Bytes> trustees,
      Window window,
      List<Descriptor> set,
      PrivateKeys service) {
    List<List<Descriptor>> pieces = new ArrayList<>();
    for (int first = 0; first < set.size(); first += MAX_DESCRIPTORS) {
      pieces.add(set.subList(first, Math.min(set.size(), first + MAX_DESCRIPTORS)));
    }
    Header header =
        new Header(plan, route, trustees, window, pieces.stream().map(SetPart::digest).toList());
    Bytes signature = service.sign(LABEL, header.hash());
    return IntStream.range(0, pieces.size())
        .mapToObj(number -> new SetPart(header, signature, number, pieces.get(number)))
        .toList();
  }

  /** Whether the service signed the header, and the header lists these descriptors here. */
  public boolean isSignedBy(PublicKeys service) {
    return number >= 0
        && number < header.parts().size()
        && header.parts().get(number).equals(digest(descriptors))
        && service.verify(LABEL, header.hash(), signature);
  }

  private static Bytes digest(List<Descriptor> descriptors) {
    Header blank = new Header(Bytes.EMPTY, "", List.of(), new Window(0, 0), List.of());
    return Hashes.sha256(
        "zeph/v1/set-part", FORMAT.encode(new SetPart(blank, Bytes.EMPTY, 0, descriptors)));
  }
}
