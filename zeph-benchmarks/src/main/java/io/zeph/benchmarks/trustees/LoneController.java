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
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.RequestBatch;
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
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Times the first owner's controller on the messages that the transformer really sent, each time on
 * a new copy of its ledger from before any query. It reads all that shares its partition: the
 * messages of a host of all other owners, or those of its share of the sidecars.
 */
final class LoneController {
  static final String TEMPLATE = "lone-controller.db";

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

  private int copies;

  LoneController(DeploymentFolder deployment, Path folder) {
    this.folder = folder;
    this.deployment = deployment;
  }

  /** Puts a query's messages to controllers into a file, where they count for no role's heap. */
  static void capture(
      LocalDeployment zeph,
      TopicReader topic,
      Path folder,
      int homes,
      int windows,
      Scale.Population population)
      throws IOException {
    Predicate<Bytes> isNeighbour =
        population == Scale.Population.HOSTED ? party -> true : sharesPartition(zeph);
    List<byte[]> messages = new ArrayList<>();
    AtomicLong asked = new AtomicLong();
    zeph.await(
        "the requests",
        (long) homes * windows,
        () -> {
          for (byte[] message : topic.poll("")) {
            if (partyOf(message).filter(isNeighbour).isPresent()) {
              messages.add(message);
            }
            if (RequestBatch.FORMAT.matches(message)) {
              asked.addAndGet(RequestBatch.FORMAT.decodeTagged(message).streams().size());
            }
          }
          return asked.get();
        });
    Files.write(
        fileOf(folder, homes), messages.stream().map(Base64.getEncoder()::encodeToString).toList());
  }

  /** Returns the ratio of a window's time in the large population to that in the small one. */
  double compare(int many, int few) throws IOException {
    List<Integer> sizes = List.of(many, few);
    List<Inbox> inboxes = List.of(inbox(captured(many)), inbox(captured(few)));
    List<Times> times = List.of(new Times(), new Times());
    for (int pass = -WARM_PASSES; pass < PASSES; pass++) {
      for (int i = 0; i < inboxes.size(); i++) {
        // Whichever follows the crowded partition finds cold caches, so they take turns.
        int which = pass % 2 == 0 ? 1 - i : i;
        play(inboxes.get(which), pass < 0 ? new Times() : times.get(which));
      }
    }
    for (int i = 0; i < inboxes.size(); i++) {
      List<byte[]> window = inboxes.get(i).windows().iterator().next();
      Report.note(
          "one controller among %,d owners: %.0f us for the plan, %.0f us a window, in which it"
              + " reads %,d messages of %,d KB",
          sizes.get(i),
          1e6 * Report.median(times.get(i).plan()),
          1e6 * Report.median(times.get(i).windows()),
          window.size(),
          window.stream().mapToLong(message -> message.length).sum() >> 10);
    }
    Report.note(
        "heap of one controller among %,d owners: %d KB", many, heapOfOne(inboxes.get(0)) >> 10);
    return Report.median(times.get(0).windows()) / Report.median(times.get(1).windows());
  }

  private static Predicate<Bytes> sharesPartition(LocalDeployment zeph) {
    Partitions partitions;
    try (TopicSetup setup = new TopicSetup(zeph.topics(), zeph.kafka())) {
      // The topics exist, so these counts are not used.
      partitions = setup.ensure(new Partitions(1, 1, 1));
    }
    String id = zeph.controller().owner(Homes.enrolment(0).owner()).orElseThrow().controllerId();
    int own = partitions.ofController(Bytes.fromHex(id));
    return party -> partitions.ofController(party) == own;
  }

  /** A party that requests or a part of a plan are for. Other messages are not timed. */
  private static Optional<Bytes> partyOf(byte[] message) {
    if (RequestBatch.FORMAT.matches(message)) {
      return Optional.of(RequestBatch.addressee(message));
    }
    return Broadcast.FORMAT.matches(message)
            && Broadcast.FORMAT.decode(message) instanceof Broadcast.Assignment part
        ? part.members().stream().findAny().map(Broadcast.RosterMember::party)
        : Optional.empty();
  }

  private static Path fileOf(Path folder, int homes) {
    return folder.resolve("requests-" + homes);
  }

  private List<byte[]> captured(int homes) throws IOException {
    return Files.readAllLines(fileOf(folder, homes)).stream()
        .map(Base64.getDecoder()::decode)
        .toList();
  }

  private static Inbox inbox(List<byte[]> messages) {
    List<byte[]> plan = new ArrayList<>();
    Map<Long, List<byte[]>> windows = new TreeMap<>();
    for (byte[] message : messages) {
      if (RequestBatch.FORMAT.matches(message)) {
        windows
            .computeIfAbsent(
                RequestBatch.FORMAT.decodeTagged(message).window().start(),
                unused -> new ArrayList<>())
            .add(message);
      } else {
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
