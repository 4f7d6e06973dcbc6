package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import java.util.List;

/**
 * A plan's trustees, with the figures that one side checks for the other: a controller has no
 * roster, and a trustee has no schema.
 *
 * @param certificates one for each trustee, in the order of a descriptor's tags
 * @param countedOwners the roster's N: trustees check it, and controllers hold the floor against it
 * @param sensitivities of a noisy output: controllers check them, and trustees scale their noise by
 *     them
 */
public record Committee(
    List<Bytes> certificates, int countedOwners, List<RowSensitivity> sensitivities) {
  public static final int MAX_TRUSTEES = 16;

  public Committee {
    if (certificates.isEmpty() || certificates.size() > MAX_TRUSTEES || countedOwners < 0) {
      throw new IllegalArgumentException("a committee has 1 to " + MAX_TRUSTEES + " trustees");
    }
    certificates = List.copyOf(certificates);
    sensitivities = List.copyOf(sensitivities);
  }

  /**
   * Whether two trustees have the same key. One that is listed k times would mask with k times one
   * keystream, whose low bits are 0.
   */
  public boolean repeatsKey() {
    List<Identity> trustees = claimedTrustees();
    return trustees.stream().map(each -> each.keys().agreement()).distinct().count()
        < trustees.size();
  }

  /** What the certificates claim, <b>unchecked</b>, or none if one cannot be read. */
  public List<Identity> claimedTrustees() {
    try {
      return certificates.stream().map(Trust::parseUnverified).toList();
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }
}
