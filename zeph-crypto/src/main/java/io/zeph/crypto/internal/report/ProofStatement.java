package io.zeph.crypto.internal.report;

import io.zeph.crypto.internal.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The slots of a report, and what the report proves about them. Equations hold modulo the group's
 * order, a prime above 2^252. Immutable, and usable without the native library.
 */
public final class ProofStatement {
  public static final int MAX_SLOTS = 1024;

  private static final int MAX_VARIABLES = 4096;
  private static final int MAX_LIMBS = 4096;
  private static final int LIMBS_PER_PROOF = 32;

  // The kinds of entry in the code, which the native library reads.
  private static final long SLOT = 0;
  private static final long HIDDEN_PRODUCT = 1;
  private static final long PRODUCT = 2;
  private static final long RANGE = 3;

  private final List<Bytes> labels;
  private final long[] code;
  private final int reportLength;

  private ProofStatement(Builder builder) {
    labels = List.copyOf(builder.labels);
    code = builder.code.stream().mapToLong(Long::longValue).toArray();
    int elements = labels.size() + builder.limbs + builder.variables + 9;
    int length = 1 + elements * ReportCalls.ELEMENT_LENGTH;
    for (int left = builder.limbs; left > 0; left -= LIMBS_PER_PROOF) {
      int rounds = bitLength(Math.min(left, LIMBS_PER_PROOF) * 8L - 1);
      length += 1 + (6 + 2 * rounds) * ReportCalls.ELEMENT_LENGTH;
    }
    reportLength = length;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The slots' labels, in order. */
  public List<Bytes> labels() {
    return labels;
  }

  /** The one length that a report has. */
  public int reportLength() {
    return reportLength;
  }

  long[] code() {
    return code;
  }

  private static int bitLength(long number) {
    return Long.SIZE - Long.numberOfLeadingZeros(number);
  }

  /** Takes only sums of the variables that it has handed out itself. */
  public static final class Builder {
    private final Set<Bytes> labels = new LinkedHashSet<>();
    private final List<Long> code = new ArrayList<>();
    private int variables;
    private int limbs;

    private Builder() {}

    /** The next encrypted value. Nothing bounds it until a requirement does. */
    public Linear slot(Bytes label) {
      if (!labels.add(label)) {
        throw new IllegalArgumentException("two slots have the label " + label);
      }
      write(SLOT);
      return Linear.variable(variables++);
    }

    /** A hidden variable that equals x * y, and may pass 64 bits. */
    public Linear product(Linear x, Linear y) {
      write(HIDDEN_PRODUCT, x, y);
      return Linear.variable(variables++);
    }

    /** Requires z = x * y. */
    public void requireProduct(Linear x, Linear y, Linear z) {
      write(PRODUCT, x, y, z);
    }

    public void requireZero(Linear x) {
      requireProduct(x, Linear.constant(1), Linear.constant(0));
    }

    /** Requires exactly {@code 0 <= x <= most}. */
    public void requireWithin(Linear x, long most) {
      requireNotNegative(x, most);
      boolean exact = most <= 1 || (bitLength(most) % 8 == 0 && (most & (most + 1)) == 0);
      if (!exact) {
        requireNotNegative(Linear.constant(most).minus(x), most);
      }
    }

    /**
     * Requires {@code 0 <= x < 2^b}, for some b up to 64 with {@code most < 2^b}. That costs half
     * as much as an exact bound.
     */
    public void requireNotNegative(Linear x, long most) {
      if (most < 0) {
        throw new IllegalArgumentException("a range cannot end at " + most + ", below zero");
      } else if (most == 0) {
        requireZero(x);
      } else if (most == 1) {
        requireProduct(x, x, x);
      } else {
        int bytes = (bitLength(most) + 7) / 8;
        write(RANGE, x);
        code.add((long) bytes);
        limbs += bytes;
      }
    }

    /** Throws an {@link IllegalArgumentException} if the statement is too large. */
    public ProofStatement build() {
      requireAtMost(labels.size(), MAX_SLOTS, "values");
      requireAtMost(variables, MAX_VARIABLES, "values and products");
      requireAtMost(limbs, MAX_LIMBS, "bytes in its ranges");
      return new ProofStatement(this);
    }

    private static void requireAtMost(int count, int most, String what) {
      if (count > most) {
        throw new IllegalArgumentException(
            "a report would have " + count + " " + what + ", but can have at most " + most);
      }
    }

    private void write(long kind, Linear... parts) {
      for (Linear part : parts) {
        if (part.factors().keySet().stream().anyMatch(at -> at < 0 || at >= variables)) {
          throw new IllegalArgumentException("a variable belongs to another statement");
        }
      }
      code.add(kind);
      for (Linear part : parts) {
        code.add(part.offset());
        code.add((long) part.factors().size());
        part.factors().forEach((at, factor) -> code.addAll(List.of((long) at, factor)));
      }
    }
  }
}
