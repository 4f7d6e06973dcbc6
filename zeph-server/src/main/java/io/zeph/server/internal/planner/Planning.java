package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a query would run from some window on.
 *
 * @param matching the streams that its schema and WHERE select
 * @param allowing those whose policy allows it, given enough others
 * @param leftOut why matching streams are on no roster
 * @param conflicts the running queries that hold some of those
 * @param nextValidityStart when the next policy that is not valid yet becomes so, the next
 *     two-server device begins, or the next change of metadata holds
 * @param regroupings for each group that past changes of metadata alter, the start of the first
 *     window that this planning does not hold for. Such a group may have no streams until then.
 * @param schemaYaml the schema's latest version, which has every column that a device reports
 */
public record Planning(
    List<Group> groups,
    int matching,
    int allowing,
    SortedMap<Refusal, Integer> leftOut,
    List<Conflict> conflicts,
    long nextValidityStart,
    Map<Map<String, String>, Long> regroupings,
    String schemaYaml,
    Basis basis) {

  /**
   * What a planning rests on, beside the catalog.
   *
   * @param trusted the revocation lists and trustees, or null if no certificate can hold
   * @param holdsUntil when the first certificate, policy or device that it has seen begins or ends
   * @param hasSeparateGroups false if a change in one group can alter another, through an earlier
   *     query's claims or a limit for each owner. Such a planning depends on the time in other ways
   *     too.
   */
  public record Basis(@Nullable List<Bytes> trusted, long holdsUntil, boolean hasSeparateGroups) {
    public static final Basis NONE = new Basis(null, 0, false);

    public boolean stillHolds(@Nullable List<Bytes> trustedNow, long millis) {
      return hasSeparateGroups && millis < holdsUntil && Objects.equals(trusted, trustedNow);
    }

    public Basis until(long millis) {
      return new Basis(trusted, Math.min(holdsUntil, millis), hasSeparateGroups);
    }
  }

  public int qualifying() {
    return groups.stream().mapToInt(group -> group.roster().size()).sum();
  }

  /** A sentence for each conflict, with a space before it. */
  public String conflictNotes() {
    return conflicts.stream()
        .map(each -> " Note that " + each.describe() + ".")
        .collect(Collectors.joining());
  }

  public int largestRoster() {
    return groups.stream().mapToInt(group -> group.roster().size()).max().orElse(0);
  }

  public static String streams(int count) {
    return count + (count == 1 ? " stream" : " streams");
  }

  /** One line for each reason to leave streams out, the most common first. */
  public List<String> reasons() {
    return leftOut.entrySet().stream()
        .sorted(Map.Entry.<Refusal, Integer>comparingByValue().reversed())
        .map(
            each ->
                "%s: %s (%s)"
                    .formatted(
                        streams(each.getValue()),
                        each.getKey().explanation(),
                        each.getKey().code()))
        .toList();
  }
}
