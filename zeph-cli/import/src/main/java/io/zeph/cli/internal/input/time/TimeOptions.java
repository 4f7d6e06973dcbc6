package io.zeph.cli.internal.input.time;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about a file's times.
 *
 * @param zone of the times that name none
 * @param formats the values of {@code --time-format}
 * @param marks null if the user did not say, which means the start
 * @param repeatedHour for the times in a repeated hour that the order of rows does not settle
 */
public record TimeOptions(
    ZoneId zone, List<String> formats, @Nullable Marks marks, @Nullable Occurrence repeatedHour) {
  /** The end of its interval at which a reading is stamped. */
  public enum Marks {
    START,
    END
  }

  /** One of the two instants that share a time of day when the clocks go back. */
  public enum Occurrence {
    FIRST,
    SECOND
  }

  boolean marksEnd() {
    return marks == Marks.END;
  }
}
