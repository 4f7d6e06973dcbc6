package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import java.time.Duration;
import java.util.regex.Pattern;

/** The names of a deployment's topics. */
public record Topics(String deployment) {
  public static final String DEFAULT_DEPLOYMENT = "zeph";

  /** No message is larger, which leaves room for a key and headers under Kafka's default limit. */
  public static final int MAX_MESSAGE_BYTES = 900_000;

  /** How long {@link #journal} keeps an entry. */
  public static final Duration JOURNAL_RETENTION = Duration.ofDays(30);

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9-]{0,63}");

  public Topics {
    if (!NAME.matcher(deployment).matches()) {
      throw new InvalidInputException(
          "a deployment's name has 1 to 64 letters, digits and hyphens, and starts with no hyphen");
    }
  }

  /** Annotations and ciphertexts, keyed by stream id. */
  public String records() {
    return deployment + ".records";
  }

  /** From the transformer to controllers, in the partition of {@link #requestPartition}. */
  public String requests() {
    return deployment + ".requests";
  }

  /** From controllers to the transformer, keyed by the plan's route. */
  public String replies() {
    return deployment + ".replies";
  }

  /** From the transformer to trustees, in one partition. They answer in {@link #replies}. */
  public String trustees() {
    return deployment + ".trustees";
  }

  /** The policy manager's input, in one partition. */
  public String commands() {
    return deployment + ".commands";
  }

  /** The policy manager's schemas, annotations and queries, compacted. */
  public String catalog() {
    return deployment + ".catalog";
  }

  public String results() {
    return deployment + ".results";
  }

  /** Sealed answers to readers of history, in the partition of their question. */
  public String answers() {
    return deployment + ".answers";
  }

  /** The encrypted changes of controllers' and trustees' ledgers, from which these catch up. */
  public String journal() {
    return deployment + ".journal";
  }

  /** A receipt for each proved row, compacted by stream, function and window. */
  public String receipts() {
    return deployment + ".receipts";
  }

  public String rejects() {
    return deployment + ".rejects";
  }

  public static int requestPartition(Bytes controller, int partitions) {
    return Math.floorMod(controller.asBuffer().getInt(), partitions);
  }
}
