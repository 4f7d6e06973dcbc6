package io.zeph.tests.simulation;

import io.zeph.shared.internal.message.CipherRecord;
import java.util.HashSet;
import java.util.Set;

/** Looks for a pad that is used twice: by its name, and by what it would do to ciphertexts. */
final class PadAudit {
  /** Plaintexts differ by less than this many bits, so one pad leaves the others equal. */
  static final int PLAINTEXT_BITS = 16;

  private static final int WORDS_AT_EACH_END = 4;

  private final Set<Long> highBits = new HashSet<>(Set.of(0L, -1L));

  /** Takes a record, and the one that had its head before, if any did. */
  void check(CipherRecord record, CipherRecord earlier) {
    if (earlier != null) {
      Invariant.PAD_USED_ONCE.require(
          earlier.equals(record), () -> "two records end at " + record.head().node());
      return;
    }
    long[] words = record.values().array();
    for (int i = 0; i < WORDS_AT_EACH_END; i++) {
      Invariant.PAD_USED_ONCE.require(
          highBits.add(words[i] >> PLAINTEXT_BITS)
              && highBits.add(words[words.length - 1 - i] >> PLAINTEXT_BITS),
          () -> "a word of " + record.stream() + " is close to zero or to an earlier word");
    }
  }
}
