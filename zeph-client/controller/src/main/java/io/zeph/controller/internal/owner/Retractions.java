package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.Topics;
import java.util.List;

/**
 * Keeps a copy of each erasure, and of each command that takes something away. If Kafka deletes one
 * unread, nothing else could make it again: an erased owner's key is gone.
 */
public final class Retractions {
  private final PartyContext context;

  public Retractions(PartyContext context) {
    this.context = context;
  }

  void keep(HostedOwner owner, byte[] message) {
    Resend copy =
        Resend.Copy.of(
            message, context.settings().topics(), context.service().keys(), context.random());
    context
        .ledger()
        .update(
            "INSERT INTO retraction (address, message) VALUES (?, ?)",
            owner.partyId().prefix(Integer.BYTES),
            Bytes.of(Resend.FORMAT.encode(copy)));
  }

  /** Where the transformer asks for them, also once their owners are gone. */
  public List<Integer> requestPartitions(int partitions) {
    return context
        .ledger()
        .query(
            "SELECT DISTINCT address FROM retraction",
            row -> Topics.requestPartition(Bytes.of(row.getBytes(1)), partitions));
  }

  /** They share a key, so that they keep their order. */
  public void resend() {
    String records = context.settings().topics().records();
    context
        .ledger()
        .query("SELECT message FROM retraction ORDER BY id", row -> Bytes.of(row.getBytes(1)))
        .forEach(copy -> context.outbox().add(new OutgoingRecord(records, "", copy)));
  }
}
