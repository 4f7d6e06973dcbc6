package io.zeph.benchmarks.trustees;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Times the first owner's controller on the messages that the transformer really sent, each time on
 * a new copy of its ledger from before any query. It reads a whole partition, others' messages too.
 */
final class LoneController {
  static final String TEMPLATE = "lone-controller.db";

  /** How the requests topic is sized for controllers that run apart. */
  private static final int CONTROLLERS_PER_PARTITION = 250;

  private static final int DEFAULT_PARTITIONS = 4;
  private static final int WARM_PASSES = 20;
  private static final int PASSES = 50;
  private static final int HELD_FOR_HEAP = 50;

  private record Inbox(List<byte[]> plan, Collection<List<byte[]>> windows) {}

  private record Times(List<Double> plan, List<Double> windows) {
    Times() {
      this(new ArrayList<>(), new ArrayList<>());
    }
  }

  private final Path folder;
  private final DeploymentFolder deployment;
  private final Map<Database, PartySettings> settings = new HashMap<>();
  private final SecureRandom random = new SecureRandom();
  private final Bytes id;
  private int copies;

  LoneController(DeploymentFolder deployment, Path folder) throws IOException {
    this.folder = folder;
    this.deployment = deployment;
    try (Database ledger = copy();
        ControllerRuntime host = open(ledger)) {
      id =
          Bytes.fromHex(
              host.inspect(
                  System.currentTimeMillis(), reports -> reports.owners().get(0).controllerId()));
    }
  }

  /** Puts a query's messages to controllers into a file, where they count for no role's heap. */
  static void capture(LocalDeployment zeph, TopicReader topic, Path folder, int homes, int windows)
      throws IOException {
    List<byte[]> messages = new ArrayList<>();
    zeph.await(
        "the requests",
        (long) homes * windows,
        () -> {
          messages.addAll(topic.poll(""));
          return messages.stream().filter(RequestBatch.FORMAT::matches).count();
        });
    Files.write(
        fileOf(folder, homes), messages.stream().map(Base64.getEncoder()::encodeToString).toList());
  }

  /** Returns the ratio of a window's time in the large population to that in the small one. */
  double compare(int many, int few) throws IOException {
    List<byte[]> large = captured(many);
    List<byte[]> small = captured(few);
    List<Inbox> inboxes =
        List.of(
            inbox(large, Math.max(1, many / CONTROLLERS_PER_PARTITION)),
            inbox(small, Math.max(1, few / CONTROLLERS_PER_PARTITION)),
            inbox(large, DEFAULT_PARTITIONS));
    List<Times> times = List.of(new Times(), new Times(), new Times());
    for (int pass = -WARM_PASSES; pass < PASSES; pass++) {
      for (int i = 0; i < inboxes.size(); i++) {
        // Whichever follows the crowded partition finds cold caches, so they take turns.
        int which = i < 2 && pass % 2 == 0 ? 1 - i : i;
        play(inboxes.get(which), pass < 0 ? new Times() : times.get(which));
      }
    }
    List<String> titles =
        List.of(
            "%,d owners".formatted(many),
            "%,d owners".formatted(few),
            "%,d owners in %d partitions".formatted(many, DEFAULT_PARTITIONS));
    for (int i = 0; i < inboxes.size(); i++) {
      Report.note(
          "one controller among %s: %.0f us for the plan, %.0f us a window, in which it reads %,d"
              + " requests",
          titles.get(i),
          1e6 * Report.median(times.get(i).plan()),
          1e6 * Report.median(times.get(i).windows()),
          inboxes.get(i).windows().iterator().next().size());
    }
    Report.note(
        "heap of one controller among %,d owners: %d KB", many, heapOfOne(inboxes.get(0)) >> 10);
    return Report.median(times.get(0).windows()) / Report.median(times.get(1).windows());
  }

  private static Path fileOf(Path folder, int homes) {
    return folder.resolve("requests-" + homes);
  }

  private List<byte[]> captured(int homes) throws IOException {
    return Files.readAllLines(fileOf(folder, homes)).stream()
        .map(Base64.getDecoder()::decode)
        .toList();
  }

  private Inbox inbox(List<byte[]> messages, int partitions) {
    int own = Topics.requestPartition(id, partitions);
    List<byte[]> plan = new ArrayList<>();
    Map<Long, List<byte[]>> windows = new TreeMap<>();
    for (byte[] message : messages) {
      if (RequestBatch.FORMAT.matches(message)) {
        Request request = RequestBatch.FORMAT.decodeTagged(message).requests().get(0);
        if (Topics.requestPartition(request.party(), partitions) == own) {
          windows
              .computeIfAbsent(request.window().start(), unused -> new ArrayList<>())
              .add(message);
        }
      } else if (Broadcast.FORMAT.decode(message) instanceof Broadcast.Assignment assignment
          && assignment.members().stream()
              .map(Broadcast.RosterMember::party)
              .anyMatch(
                  each ->
                      partitions == DEFAULT_PARTITIONS
                          ? Topics.requestPartition(each, partitions) == own
                          : each.equals(id))) {
        plan.add(message);
      }
    }
    return new Inbox(plan, windows.values());
  }

  /** The first window derives the plan's keys, and counts towards the plan. */
  private void play(Inbox inbox, Times times) throws IOException {
    try (Database ledger = copy();
        ControllerRuntime host = open(ledger)) {
      Iterator<List<byte[]>> windows = inbox.windows().iterator();
      times.plan().add(time(host, inbox.plan(), 0) + time(host, windows.next(), 1));
      windows.forEachRemaining(window -> times.windows().add(time(host, window, 1)));
    }
  }

  private long heapOfOne(Inbox inbox) throws IOException {
    Deque<AutoCloseable> held = new ArrayDeque<>();
    long before = Report.heap();
    try {
      for (int i = 0; i < HELD_FOR_HEAP; i++) {
        Database ledger = copy();
        held.push(ledger);
        ControllerRuntime host = open(ledger);
        held.push(host);
        time(host, inbox.plan(), 0);
        inbox.windows().forEach(window -> time(host, window, 1));
      }
      return (Report.heap() - before) / HELD_FOR_HEAP;
    } finally {
      held.forEach(part -> org.apache.kafka.common.utils.Utils.closeQuietly(part, "a controller"));
    }
  }

  private static double time(ControllerRuntime host, List<byte[]> messages, int tokens) {
    long started = System.nanoTime();
    List<OutgoingRecord> replies = host.process(messages, System.currentTimeMillis());
    double seconds = Report.secondsSince(started);
    if (replies.stream()
            .filter(reply -> MaskedToken.FORMAT.matches(reply.value().toArray()))
            .count()
        != tokens) {
      throw new IllegalStateException("the controller did not answer with " + tokens + " tokens");
    }
    return seconds;
  }

  /** Without a backup's mark and with a witness of its own, or it would refuse these windows. */
  private Database copy() throws IOException {
    Path directory = Files.createDirectories(folder.resolve("copy-" + copies++));
    Files.copy(folder.resolve(TEMPLATE), directory.resolve(Database.FILE_NAME));
    Files.copy(folder.resolve(BareHosts.KEY_FILE), directory.resolve(BareHosts.KEY_FILE));
    Database database = LedgerFiles.open(directory);
    settings.put(database, BareHosts.settings(deployment, directory));
    Ledger ledger = new Ledger(database);
    Backups.takeMark(ledger);
    ledger.commit();
    return database;
  }

  private ControllerRuntime open(Database ledger) {
    return ControllerRuntime.open(
        ledger,
        Objects.requireNonNull(settings.remove(ledger)),
        new DiscardingJournal(),
        random,
        System.currentTimeMillis());
  }
}
