package io.zeph.benchmarks.fleet;

import io.zeph.shared.internal.message.Topics;
import java.io.File;
import java.util.Arrays;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The bytes on disk of each topic, of the transformer's stores and of the ledgers. Topics count
 * with Kafka's framing and without replicas, and changelogs as written, unless Kafka has compacted
 * them.
 */
record Storage(SortedMap<String, Long> bytes) {
  static Storage of(Launcher launcher) {
    SortedMap<String, Long> bytes = new TreeMap<>();
    for (File partition : filesIn(launcher.folder().resolve("broker/log").toFile())) {
      if (partition.getName().startsWith(Topics.DEFAULT_DEPLOYMENT + ".")) {
        bytes.merge(
            partition.getName().replaceFirst("-\\d+$", ""), size(partition, ".log"), Long::sum);
      }
    }
    bytes.put("RocksDB", size(launcher.deployment().resolve(Fleet.SERVER).toFile(), ""));
    for (int i = 0; i < Fleet.CONTROLLERS; i++) {
      bytes.merge(
          "ledgers",
          size(launcher.deployment().resolve(Fleet.controllerName(i)).toFile(), ""),
          Long::sum);
    }
    return new Storage(bytes);
  }

  long of(String place) {
    return bytes.getOrDefault(place, 0L);
  }

  Storage minus(Storage earlier) {
    SortedMap<String, Long> growth = new TreeMap<>(bytes);
    growth.replaceAll((place, size) -> size - earlier.of(place));
    return new Storage(growth);
  }

  /** Files come and go meanwhile, which {@link File} takes for a length of zero. */
  private static long size(File file, String suffix) {
    if (file.isDirectory()) {
      return Arrays.stream(filesIn(file)).mapToLong(each -> size(each, suffix)).sum();
    }
    return file.getName().endsWith(suffix) ? file.length() : 0;
  }

  private static File[] filesIn(File folder) {
    return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
  }
}
