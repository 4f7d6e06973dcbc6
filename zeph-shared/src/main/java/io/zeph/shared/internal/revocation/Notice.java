package io.zeph.shared.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the transformer and the parties tell each other about the issuer's revocation lists. */
public sealed interface Notice permits Notice.Part, Notice.Summary, Notice.Wanted {
  Format<Notice> FORMAT = Format.of(FormatId.REVOCATION_NOTICE, Notice.class);

  /**
   * A piece of a list. Only the issuer's signature on the whole counts, so anybody may send it.
   *
   * @param hashes of all the list's pieces, so that a stranger cannot mix in one of its own
   */
  record Part(List<Bytes> hashes, int number, Bytes content) implements Notice {
    /** In Base64, this still fits the body of an HTTP request. */
    static final int MAX_BYTES = 256 << 10;

    public Part {
      if (hashes.size() > RevocationList.MAX_BYTES / MAX_BYTES
          || number < 0
          || number >= hashes.size()
          || content.length() > MAX_BYTES
          || hashes.stream().anyMatch(hash -> hash.length() != 32)
          || !hashes.get(number).equals(hash(content))) {
        throw new IllegalArgumentException("a part must be among those of its list");
      }
    }

    public static List<Part> of(RevocationList list) {
      byte[] der = list.der().toArray();
      List<Bytes> pieces = new ArrayList<>();
      for (int from = 0; from < der.length; from += MAX_BYTES) {
        pieces.add(
            Bytes.wrap(Arrays.copyOfRange(der, from, Math.min(der.length, from + MAX_BYTES))));
      }
      List<Bytes> hashes = pieces.stream().map(Part::hash).toList();
      return IntStream.range(0, pieces.size())
          .mapToObj(number -> new Part(hashes, number, pieces.get(number)))
          .toList();
    }

    /** The same for all parts of one list. */
    public Bytes whole() {
      return Hashes.sha256(
          "zeph/v1/revocation-parts", hashes.stream().map(Bytes::toArray).toArray(byte[][]::new));
    }

    private static Bytes hash(Bytes content) {
      return Hashes.sha256("zeph/v1/revocation-part", content.toArray());
    }
  }

  /**
   * The ids of the lists that the transformer holds, under the service's signature.
   *
   * @param audience the transformer's number for where it sent this
   */
  record Summary(int audience, List<Bytes> lists, Bytes signature) implements Notice {
    private static final String LABEL = "zeph/v1/revocation-summary";

    public static Summary signed(
        Topics topics, int audience, List<Bytes> lists, PrivateKeys service) {
      return new Summary(audience, lists, service.sign(LABEL, digest(topics, audience, lists)));
    }

    public boolean isSignedBy(PublicKeys service, Topics topics) {
      return service.verify(LABEL, digest(topics, audience, lists), signature);
    }

    private static Bytes digest(Topics topics, int audience, List<Bytes> lists) {
      return Hashes.sha256(
          LABEL,
          Stream.concat(Stream.of(Bytes.utf8(topics.deployment() + " " + audience)), lists.stream())
              .map(Bytes::toArray)
              .toArray(byte[][]::new));
    }
  }

  /** A party lacks a list of the summary for this audience. */
  record Wanted(int audience) implements Notice {}
}
