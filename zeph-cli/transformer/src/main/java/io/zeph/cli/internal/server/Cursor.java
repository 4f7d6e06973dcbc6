package io.zeph.cli.internal.server;

import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ErrorCode;
import java.util.List;
import java.util.stream.Collectors;

/** How far a reader has got in each partition of a topic. */
record Cursor(List<Long> offsets) {
  static final Cursor START = new Cursor(List.of());

  static Cursor parse(String text) {
    List<String> parts = List.of(text.split("-", -1));
    if (!parts.stream().allMatch(part -> part.matches("[0-9]{1,18}"))) {
      throw new ApiException(
          ErrorCode.MALFORMED_REQUEST, "after must be the Zeph-Cursor of an earlier answer");
    }
    return new Cursor(parts.stream().map(Long::valueOf).toList());
  }

  long offset(int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  @Override
  public String toString() {
    return offsets.stream().map(String::valueOf).collect(Collectors.joining("-"));
  }
}
