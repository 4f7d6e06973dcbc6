package io.zeph.controller.internal.budget;

import java.util.List;
import java.util.Set;

/** All of an {@link Account}, in a form that does not depend on its ledger. */
public record Spending(long restoredAt, List<OfTrack> tracks) {
  public record OfTrack(String stream, ReleasePurpose purpose, List<ReleaseRun> runs) {}

  public static Spending of(Account account) {
    return new Spending(
        account.restoredAt(),
        account.tracks().stream()
            .map(track -> new OfTrack(track.stream(), track.purpose(), List.copyOf(track.runs())))
            .toList());
  }

  public boolean isAllOf(Set<String> streams) {
    return tracks.stream().map(OfTrack::stream).allMatch(streams::contains);
  }
}
