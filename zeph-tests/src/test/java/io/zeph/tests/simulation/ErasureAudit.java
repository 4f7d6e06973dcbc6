package io.zeph.tests.simulation;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.tests.world.Logs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks for erased streams in all that the transformer keeps, once it has read everything. */
final class ErasureAudit {
  private ErasureAudit() {}

  static Optional<String> findLeftover(Stage stage, List<TaskParty> tasks) {
    Map<String, byte[]> compacted = new HashMap<>();
    for (Logs.Message message : stage.network().logs.of(stage.cast().topics.catalog())) {
      compacted.put(message.key(), message.value());
    }
    // A revoked certificate may be a thief's, so what it erases is kept for a time.
    List<String> erased =
        stage.oracle().erased().stream()
            .filter(stream -> !stage.oracle().isRevoked(stream.owner()))
            .map(Oracle.Source::name)
            .toList();
    for (String stream : erased) {
      stage.scheduler().count("erased");
      if (compacted.get(CatalogEntry.Enrolled.keyOf(stream)) != null) {
        return Optional.of("the catalog lists " + stream);
      }
      if (tasks.stream()
          .flatMap(party -> party.task().records().entries().values().stream())
          .filter(CipherRecord.FORMAT::matches)
          .anyMatch(record -> CipherRecord.FORMAT.decodeTagged(record).stream().equals(stream))) {
        return Optional.of("a shard has a ciphertext of " + stream);
      }
    }
    return Optional.empty();
  }
}
