package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Sensitivity;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A group's next plan, before it has a generation number and a first window. */
public record PlanDraft(
    CatalogEntry.Query query, BoundQuery bound, String route, Group group, String schemaYaml) {
  /** The group's third parties. It must have some. */
  public Committee committee() {
    return new Committee(
        group.trustees().stream().map(Identity::certificate).toList(),
        group.countedOwners(),
        Sensitivity.ofRows(bound.outputMap()));
  }

  /** Changes with anything that a party would need a new generation for. */
  Bytes digest() {
    List<byte[]> parts = new ArrayList<>();
    group
        .labels()
        .forEach((name, value) -> parts.add(Hashes.frame(name, Bytes.utf8(value).toArray())));
    parts.add(
        Bytes.utf8(
                "%s %d %d %s %s"
                    .formatted(
                        group.protocol(),
                        group.floor(),
                        group.colluders(),
                        group.distortions(),
                        group.emptyReason()))
            .toArray());
    // Plans of 0.1.0 have no words for cells, so this also replaces those that need some.
    group
        .cells(bound)
        .ifPresent(words -> parts.add(Bytes.utf8("cells " + words.threshold()).toArray()));
    group.trustees().forEach(trustee -> parts.add(trustee.certificate().toArray()));
    ByteBuffer members = ByteBuffer.allocate(group.roster().size() * (Long.BYTES + 1));
    StringBuilder streams = new StringBuilder();
    for (Candidate member : group.roster()) {
      member.contribution().keyId().ifPresent(id -> parts.add(id.toArray()));
      members
          .putLong(member.stream().credentials())
          .put((byte) (member.demands().counted() ? 1 : 0));
      streams.append(member.stream().id()).append('\n');
    }
    parts.add(members.array());
    parts.add(Bytes.utf8(streams.toString()).toArray());
    return Hashes.sha256("zeph/v1/group-digest", parts.toArray(byte[][]::new));
  }
}
