package io.zeph.controller.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import java.util.Optional;

/** The ledger's windows that are spent, and whose answers are still to be sent. */
final class ProofJobs {
  record Id(Bytes plan, long windowStart) {}

  record Job(Request request, Bytes setHash, Words pseudonyms) {
    static final Format<Job> FORMAT = Format.of(FormatId.PROOF_JOB, Job.class);

    Id id() {
      return new Id(request.plan(), request.window().start());
    }
  }

  private final Ledger ledger;

  ProofJobs(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The oldest first. */
  List<Id> all() {
    return ledger.query(
        "SELECT plan, window_start FROM proof_job ORDER BY since, window_start",
        row -> new Id(Bytes.wrap(row.getBytes(1)), row.getLong(2)));
  }

  void add(Job job, String stream, long now) {
    ledger.update(
        "INSERT INTO proof_job VALUES (?, ?, ?, ?, ?)",
        job.id().plan(),
        job.id().windowStart(),
        stream,
        now,
        Job.FORMAT.encode(job));
  }

  /** Empty once its owner is erased. */
  Optional<Job> find(Id id) {
    return ledger
        .query(
            "SELECT job FROM proof_job WHERE plan = ? AND window_start = ?",
            row -> Job.FORMAT.decode(row.getBytes(1)),
            id.plan(),
            id.windowStart())
        .stream()
        .findFirst();
  }

  void delete(Id id) {
    ledger.update(
        "DELETE FROM proof_job WHERE plan = ? AND window_start = ?", id.plan(), id.windowStart());
  }
}
