package io.zeph.controller.internal.audit;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.wire.Format;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * An exported chain: its entries, a closing line that goes on from them and names the owner, and
 * the signature of that line under the owner's certified key.
 *
 * @param head the hash of the last entry
 */
public record AuditFile(
    String owner, String deployment, Instant exportedAt, List<String> entries, String head) {
  private static final String LABEL = "zeph/v1/audit-trail";
  private static final String CLOSING = "end";
  private static final int VERSION = 1;

  /** The signer takes a label and a message. */
  public static String write(
      PartyContext context,
      List<String> entries,
      Bytes certificate,
      BiFunction<String, Bytes, Bytes> signer) {
    AuditChain chain =
        entries.isEmpty()
            ? AuditChain.EMPTY
            : AuditChain.endingIn(entries.size(), entries.get(entries.size() - 1));
    String closing =
        chain.next(
            new AuditEvent(CLOSING)
                .with("version", VERSION)
                .with("deployment", context.settings().topics().deployment())
                .with("owner", Trust.parseUnverified(certificate).name())
                .with("certificate", base64(certificate)),
            context.now());
    List<String> lines = new ArrayList<>(entries);
    lines.add(closing);
    lines.add(
        AuditChain.write(Map.of("signature", base64(signer.apply(LABEL, Bytes.utf8(closing))))));
    return String.join("\n", lines) + "\n";
  }

  /** Checks the chain, the signature, and the certificate as of the export. */
  public static AuditFile verify(String text, Trust trust) {
    List<String> lines =
        text.replaceFirst("^\uFEFF", "").strip().lines().map(String::strip).toList();
    int count = lines.size() - 2;
    if (count < 0) {
      throw unsigned();
    }
    AuditChain.of(lines.subList(0, count + 1));
    JsonNode closing = AuditChain.parse(lines.get(count), count + 1);
    JsonNode last = AuditChain.parse(lines.get(count + 1), count + 2);
    if (!closing.path("event").asText().equals(CLOSING)
        || !last.has("signature")
        || last.size() != 1) {
      throw unsigned();
    }
    if (closing.path("version").asLong() != VERSION) {
      throw new InvalidInputException(
          Format.unreadable("the audit trail", closing.path("version").asLong(), VERSION));
    }
    try {
      Instant at = Instant.parse(closing.path("at").asText());
      Identity signer = trust.verifyOnce(bytes(closing.path("certificate")), Role.OWNER, at);
      if (!signer.name().equals(closing.path("owner").asText())
          || !signer
              .keys()
              .verify(LABEL, Bytes.utf8(lines.get(count)), bytes(last.path("signature")))) {
        throw new InvalidInputException(
            "the signature is not the owner's: the file was altered after its export");
      }
      return new AuditFile(
          signer.name(),
          closing.path("deployment").asText(),
          at,
          lines.subList(0, count),
          closing.path("previous").asText());
    } catch (UntrustedException e) {
      throw new InvalidInputException("the signer is refused: " + e.getMessage());
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new InvalidInputException("the time, certificate or signature at its end is malformed");
    }
  }

  /** Refuses this file unless it has every entry of an earlier one, unchanged and in order. */
  public void requireExtends(AuditFile earlier) {
    if (!owner.equals(earlier.owner) || !deployment.equals(earlier.deployment)) {
      throw new InvalidInputException(
          "the earlier export is of the owner %s in the deployment %s"
              .formatted(Suggestions.quote(earlier.owner), Suggestions.quote(earlier.deployment)));
    }
    int same = commonStart(entries, earlier.entries);
    if (same == earlier.entries.size() || wasMerged(earlier.entries)) {
      return;
    }
    if (same == entries.size()) {
      throw new InvalidInputException(
          "it ends after entry %s, and the earlier export has %s: %s"
              .formatted(
                  same,
                  earlier.entries.size(),
                  exportedAt.isBefore(earlier.exportedAt)
                      ? "that one is dated later, so the files may be swapped"
                      : "entries were removed"));
    }
    boolean restored = event(same).path("event").asText().equals(AuditLog.RESTORED);
    throw new InvalidInputException(
        "entry %s differs from the earlier export's: %s"
            .formatted(
                same + 1,
                restored
                    ? "the controller says that it lost the entries from there on in a restore"
                    : "the history was rewritten"));
  }

  /** An owner who had a chain on both sides of a move has the second one inside the first. */
  private boolean wasMerged(List<String> chain) {
    List<String> merged = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      JsonNode entry = event(i);
      if (entry.path("event").asText().equals(AuditChain.MERGED)) {
        merged.add(entry.path("entry").asText());
      }
    }
    int start = merged.indexOf(chain.get(0));
    return start >= 0 && commonStart(merged.subList(start, merged.size()), chain) == chain.size();
  }

  private JsonNode event(int index) {
    return AuditChain.parse(entries.get(index), index + 1L);
  }

  private static int commonStart(List<String> one, List<String> other) {
    int same = 0;
    while (same < Math.min(one.size(), other.size()) && one.get(same).equals(other.get(same))) {
      same++;
    }
    return same;
  }

  private static InvalidInputException unsigned() {
    return new InvalidInputException(
        "it does not end in a signature: the file is cut short, or no audit trail");
  }

  private static String base64(Bytes bytes) {
    return Base64.getEncoder().encodeToString(bytes.toArray());
  }

  private static Bytes bytes(JsonNode base64) {
    return Bytes.wrap(Base64.getDecoder().decode(base64.asText()));
  }
}
