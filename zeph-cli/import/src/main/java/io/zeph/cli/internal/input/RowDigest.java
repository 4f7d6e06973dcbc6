package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.value.InfluxFields;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Hashes a table's rows, whatever the order of its columns. Only rows of one owner and instant are
 * compared, so 64 bits do not collide by chance.
 */
final class RowDigest {

  private static final Pattern FRACTION = Pattern.compile("-?\\d+[.,]\\d+");
  private static final long FNV_START = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  private final int[] columns;
  private final long[] nameHashes;

  /** Columns without a name, which hold row numbers, are left out too. */
  RowDigest(Header header, IntPredicate leftOut) {
    List<String> names =
        header.names().stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();

    columns =
        IntStream.range(0, names.size())
            .filter(i -> !leftOut.test(i) && !names.get(i).isEmpty())
            .filter(i -> !InfluxFields.describesExport(header, names.get(i)))
            .toArray();
    nameHashes =
        Arrays.stream(columns).mapToLong(i -> hash(FNV_START, names.get(i) + "\n")).toArray();
  }

  long of(InputRow row) {
    long digest = 0;
    for (int i = 0; i < columns.length; i++) {
      String cell = row.cellOrEmpty(columns[i]);
      if (!cell.isEmpty()) {
        // FNV's last step is linear, so swapped values could cancel in a plain sum.
        digest += new SplittableRandom(hash(nameHashes[i], withoutTrailingZeros(cell))).nextLong();
      }
    }
    return digest;
  }

  /** One export writes 1.50 where another writes 1.5. */
  private static String withoutTrailingZeros(String cell) {
    if (!cell.endsWith("0") || !FRACTION.matcher(cell).matches()) {
      return cell;
    }
    int end = cell.length();
    while (cell.charAt(end - 1) == '0') {
      end--;
    }
    return cell.substring(0, Character.isDigit(cell.charAt(end - 1)) ? end : end - 1);
  }

  private static long hash(long start, String text) {
    long hash = start;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * FNV_PRIME;
    }
    return hash;
  }
}
