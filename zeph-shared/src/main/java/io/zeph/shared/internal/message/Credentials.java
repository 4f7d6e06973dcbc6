package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Secret;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.Base64;
import java.util.List;

/**
 * What a controller hands to a device: all that it needs to encrypt one epoch of one stream.
 *
 * @param fromTick the epoch has no earlier tick
 * @param rawAttributes the attributes whose single readings the device also sends, sealed
 * @param perEvent whether the device sends a record for each reading
 */
public record Credentials(
    String deployment,
    String stream,
    int epoch,
    long fromTick,
    Secret master,
    String schemaYaml,
    List<String> rawAttributes,
    boolean perEvent) {

  public static final Format<Credentials> FORMAT =
      Format.of("credential", 'K', 1, Credentials.class);

  private static final String PREFIX = "zeph-credentials:";

  /** One line of text, which is as secret as the master secret in it. */
  public String toText() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(FORMAT.encode(this));
  }

  public static Credentials fromText(String text) {
    String line = text.strip();
    if (!line.startsWith(PREFIX)) {
      throw new InvalidInputException("credentials must start with " + PREFIX);
    }
    try {
      return FORMAT.decode(Base64.getUrlDecoder().decode(line.substring(PREFIX.length())));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the credentials are damaged: they are not Base64");
    } catch (MalformedException e) {
      throw new InvalidInputException("cannot read the credentials: " + e.getMessage());
    }
  }
}
