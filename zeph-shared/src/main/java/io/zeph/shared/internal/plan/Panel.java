package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import java.util.List;

/**
 * A plan's trustees, with what they and the controllers vouch for to each other. A controller has
 * no roster, and a trustee has no schema.
 *
 * @param certificates one for each trustee, in the order of a descriptor's tags
 * @param countedOwners the roster's N: trustees check it, and controllers hold the floor against it
 * @param reaches of a noisy output: controllers check them, and trustees scale their noise by them
 * @param schemaYaml under two-server, a version of the schema with every reported column; else
 *     empty. A column's id is the hash of its definition, so the text need not be trusted.
 */
public record Panel(
    List<Bytes> certificates,
    int countedOwners,
    List<Sensitivity.Reach> reaches,
    String schemaYaml) {
  public static final int MAX_TRUSTEES = 16;

  public Panel {
    if (certificates.isEmpty() || certificates.size() > MAX_TRUSTEES || countedOwners < 0) {
      throw new IllegalArgumentException("a panel has 1 to " + MAX_TRUSTEES + " trustees");
    }
    certificates = List.copyOf(certificates);
    reaches = List.copyOf(reaches);
  }

  public Panel(List<Bytes> certificates, int countedOwners, List<Sensitivity.Reach> reaches) {
    this(certificates, countedOwners, reaches, "");
  }

  /**
   * A trustee that is listed k times would mask with k times one keystream, whose low bits are 0.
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
