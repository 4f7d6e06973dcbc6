package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a controller hands to a device: all that it needs to encrypt one epoch of one stream.
 *
 * @param fromTick the epoch has no earlier tick
 * @param rawAttributes the attributes whose single readings the device also sends, sealed
 * @param perEvent whether the device sends a record for each reading
 * @param reporting null unless the device sends two-server reports
 * @param provesCounts whether the device authenticates its counts, which the 0.1.0 SDK cannot
 */
@Changed(in = 2, was = Credentials.CredentialsV1.class)
public record Credentials(
    String deployment,
    String stream,
    int epoch,
    long fromTick,
    Secret master,
    String schemaYaml,
    List<String> rawAttributes,
    boolean perEvent,
    @Nullable Reporting reporting,
    boolean provesCounts) {

  public static final Format<Credentials> FORMAT =
      Format.of(FormatId.CREDENTIAL, Credentials.class);

  private static final String PREFIX = "zeph-credentials:";

  /**
   * What a two-server device reports, and for which rounds: those that lie within the two times.
   *
   * @param service the heavy server, to which it seals its reports
   */
  public record Reporting(
      ReportTerms terms, PublicKeys service, long fromMillis, long untilMillis) {}

  /** Still written, for devices on the 0.1.0 SDK. So nothing inside it can change either. */
  record CredentialsV1(
      String deployment,
      String stream,
      int epoch,
      long fromTick,
      Secret master,
      String schemaYaml,
      List<String> rawAttributes,
      boolean perEvent,
      @Nullable Reporting reporting)
      implements Frozen<Credentials> {
    @Override
    public Credentials upgrade() {
      return new Credentials(
          deployment,
          stream,
          epoch,
          fromTick,
          master,
          schemaYaml,
          rawAttributes,
          perEvent,
          reporting,
          false);
    }
  }

  /**
   * The protocol that decides what the device sends. Trustees ask no more of it than pairwise masks
   * do, so credentials do not tell those two apart.
   */
  public Protocol protocol() {
    return reporting == null ? Protocol.PAIRWISE : Protocol.TWO_SERVER;
  }

  /** The same for a device that must send no more reports. */
  public Credentials withoutReporting() {
    return new Credentials(
        deployment,
        stream,
        epoch,
        fromTick,
        master,
        schemaYaml,
        rawAttributes,
        perEvent,
        null,
        provesCounts);
  }

  /** One line of text, which is as secret as the master secret in it. */
  public String toText() {
    byte[] encoded =
        provesCounts || (reporting != null && reporting.terms().hasCalendarPeriod())
            ? FORMAT.encode(this)
            : FORMAT.encodeFirstVersion(
                new CredentialsV1(
                    deployment,
                    stream,
                    epoch,
                    fromTick,
                    master,
                    schemaYaml,
                    rawAttributes,
                    perEvent,
                    reporting));
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(encoded);
  }

  public static Credentials fromText(String text) {
    String line = text.strip();
    if (line.startsWith(SealedCredentials.PREFIX)) {
      throw new InvalidInputException(
          "the credentials are sealed, and open only with the device's key, the issuer's"
              + " certificate and the owner's name");
    }
    if (!line.startsWith(PREFIX)) {
      throw new InvalidInputException("credentials must start with " + PREFIX);
    }
    try {
      return FORMAT.decode(
          Base64.getUrlDecoder().decode(line.substring(PREFIX.length())),
          problem -> new InvalidInputException("cannot read the credentials: " + problem));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the credentials are damaged: they are not Base64");
    }
  }
}
