package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the devices really read and the owners really chose, in plaintext. */
final class Oracle {
  /** The readings of a stream without {@code hasLevel} have only a slot, and their level is 0. */
  record Source(String name, Cast.Person owner, boolean hasLevel) {}

  /** No other reading of the run has its slot. */
  record Reading(long tick, int slot, int level) {}

  /** A policy, from a time on its controller's clock. */
  record Consent(long since, Rule rule, boolean backfill) {}

  private record Line(int epoch, List<Reading> readings) {
    List<Reading> between(long start, long end) {
      return readings.stream()
          .filter(each -> each.tick() * Cast.TICK >= start && each.tick() * Cast.TICK < end)
          .toList();
    }
  }

  private record Stay(long since, String region) {}

  private record Round(Source stream, int epoch, Window window) {}

  private final Map<String, Source> streams = new LinkedHashMap<>();
  private final Map<String, List<Line>> lines = new HashMap<>();
  private final Map<Source, List<Consent>> consents = new LinkedHashMap<>();
  private final Set<Source> excused = new HashSet<>();
  private final Map<Source, Integer> devices = new HashMap<>();
  private final Map<Bytes, Integer> epochs = new HashMap<>();
  private final Set<Source> reporting = new HashSet<>();
  private final Set<Source> forgetful = new HashSet<>();
  private final Set<Round> reported = new HashSet<>();
  private final Map<Source, Rule> rules = new HashMap<>();
  private final Map<Source, List<Stay>> stays = new HashMap<>();
  private final Set<Source> misplaced = new HashSet<>();
  private final Set<Source> withOldDevice = new HashSet<>();
  private final Set<Source> erased = new LinkedHashSet<>();
  private final Map<Source, Long> changedAt = new HashMap<>();
  private final Map<Source, NavigableMap<Long, Integer>> epochsByTick = new HashMap<>();
  private Cast.Person revoked;
  private int slots;

  Source addStream(Cast.Person owner, String region, boolean hasLevel) {
    Source stream = new Source(owner.name() + streams.size(), owner, hasLevel);
    stays.put(stream, new ArrayList<>(List.of(new Stay(Long.MIN_VALUE, region))));
    streams.put(stream.name(), stream);
    return stream;
  }

  /** Returns the new region, which holds from a time on the controller's clock. */
  String move(Source stream, long clock) {
    List<Stay> all = stays.get(stream);
    Stay last = all.get(all.size() - 1);
    String region = last.region().equals("north") ? "south" : "north";
    all.add(new Stay(Math.max(clock, last.since()), region));
    return region;
  }

  String regionAt(Source stream, long millis) {
    return stays.get(stream).stream()
        .filter(stay -> stay.since() <= millis)
        .reduce((earlier, later) -> later)
        .orElseThrow()
        .region();
  }

  /** Notes that a ledger may have lost the stream's moves, which its owner does not repeat. */
  void mayHaveLostMoves(Source stream) {
    if (stays.get(stream).size() > 1) {
      misplaced.add(stream);
    }
  }

  boolean isMisplaced(Source stream) {
    return misplaced.contains(stream);
  }

  /** Whether one of its devices proves no counts. */
  boolean hasOldDevice(Source stream) {
    return withOldDevice.contains(stream);
  }

  Source stream(String name) {
    return streams.get(name);
  }

  /** The streams that some controller holds now. */
  List<Source> enrolled() {
    return List.copyOf(consents.keySet());
  }

  void addDevice(Source stream, Credentials credentials) {
    devices.merge(stream, credentials.epoch() + 1, Math::max);
    epochsByTick
        .computeIfAbsent(stream, unused -> new TreeMap<>())
        .put(credentials.epoch() == 0 ? 0 : credentials.fromTick(), credentials.epoch());
    StreamAuth auth = StreamAuth.create(credentials.master(), stream.name(), credentials.epoch());
    epochs.put(Registrant.keyIdOf(auth.reportSecret()), credentials.epoch());
    if (!credentials.provesCounts()) {
      withOldDevice.add(stream);
    }
    if (credentials.reporting() == null) {
      reporting.remove(stream);
    } else {
      reporting.add(stream);
    }
  }

  /** The device whose readings count at a time. */
  int epochAt(Source stream, long millis) {
    return epochsByTick.get(stream).floorEntry(millis / Cast.TICK).getValue();
  }

  /** Notes that an owner changed a stream's policy, region or device, or erased it. */
  void onChange(Source stream, long millis) {
    changedAt.merge(stream, millis, Math::max);
  }

  boolean hasChangedSince(Source stream, long millis) {
    return changedAt.containsKey(stream) && changedAt.get(stream) >= millis;
  }

  int devicesOf(Source stream) {
    return devices.get(stream);
  }

  /** All that were ever enrolled at a host. */
  List<Source> streamsAt(int host) {
    return streams.values().stream().filter(stream -> stream.owner().host() == host).toList();
  }

  /** Whether the newest device has two-server terms. */
  boolean reports(Source stream) {
    return reporting.contains(stream);
  }

  /** Notes that a device's state was copied, put back or lost, with its list of reported rounds. */
  void mayReportTwice(Source stream) {
    forgetful.add(stream);
  }

  void onReport(Source stream, byte[] bytes) {
    Report report = Report.FORMAT.decodeTagged(bytes);
    Invariant.PAD_USED_ONCE.require(
        reported.add(new Round(stream, report.epoch(), report.round()))
            || forgetful.contains(stream),
        () -> "a second report of " + stream.name() + " for " + report.round());
  }

  boolean isNewestDevice(RosterEntry entry) {
    return epochs.get(entry.device().keyId()) + 1 == devicesOf(stream(entry.stream()));
  }

  /** Whether the device that a roster lists has reported a round. */
  boolean hasReported(RosterEntry entry, Window round) {
    return reported.contains(
        new Round(stream(entry.stream()), epochs.get(entry.device().keyId()), round));
  }

  /** Notes damage that only the owner can mend, such as a second device with the same keys. */
  void excuse(Source stream) {
    excused.add(stream);
  }

  boolean isExcused(Source stream) {
    return excused.contains(stream);
  }

  /** Negative once all slots are taken. */
  int nextSlot() {
    return slots < Cast.SLOTS ? slots++ : -1;
  }

  /** Starts one history of a stream. A restored or cloned device has its own. */
  List<Reading> newLine(Source stream, int epoch, List<Reading> inherited) {
    List<Reading> line = new ArrayList<>(inherited);
    lines.computeIfAbsent(stream.name(), unused -> new ArrayList<>()).add(new Line(epoch, line));
    return line;
  }

  /** The readings of each history that has any in a window. */
  List<List<Reading>> versions(Source stream, long start, long end) {
    return allVersions(stream, start, end).stream().filter(each -> !each.isEmpty()).toList();
  }

  List<List<Reading>> allVersions(Source stream, long start, long end) {
    return lines.get(stream.name()).stream()
        .map(line -> line.between(start, end))
        .distinct()
        .toList();
  }

  /** Whether one version of each part adds up to readings that pass a test. */
  static boolean anyChoice(List<List<List<Reading>>> parts, Predicate<List<Reading>> test) {
    if (parts.isEmpty()) {
      return test.test(List.of());
    }
    return parts.get(0).stream()
        .anyMatch(
            version ->
                anyChoice(
                    parts.subList(1, parts.size()),
                    rest -> test.test(Stream.concat(version.stream(), rest.stream()).toList())));
  }

  /** A replaced device's readings do not count. */
  boolean hasReadingsOfNewestDevice(Source stream, long start, long end) {
    List<Line> all = lines.get(stream.name());
    int newest = all.stream().mapToInt(Line::epoch).max().orElseThrow();
    return all.stream()
        .anyMatch(line -> line.epoch() == newest && !line.between(start, end).isEmpty());
  }

  void consent(Source stream, Consent next) {
    List<Consent> history = new ArrayList<>(consents.getOrDefault(stream, List.of()));
    history.add(next);
    rules.put(stream, next.rule());
    consents.put(stream, List.copyOf(history));
  }

  /** The rule in force when a window began and all later ones; private if there was none. */
  Set<Rule> rulesOver(Source stream, long start) {
    Set<Rule> over = EnumSet.noneOf(Rule.class);
    List<Consent> history = consents.getOrDefault(stream, List.of());
    for (int i = history.size() - 1; i >= 0; i--) {
      over.add(history.get(i).rule());
      if (history.get(i).backfill() || history.get(i).since() <= start) {
        return over;
      }
    }
    return EnumSet.of(Rule.PRIVATE);
  }

  /** The rule that the owner chose last. */
  Rule ruleOf(Source stream) {
    return rules.get(stream);
  }

  Set<Source> erased() {
    return erased;
  }

  boolean wasErased(Source stream) {
    return erased.contains(stream);
  }

  void erase(Cast.Person owner) {
    enrolled().stream().filter(stream -> stream.owner().equals(owner)).forEach(erased::add);
    consents.keySet().removeAll(erased);
  }

  void revoke(Cast.Person owner) {
    revoked = owner;
    streamsAt(owner.host()).stream().filter(each -> isRevoked(each.owner())).forEach(this::excuse);
  }

  boolean isRevoked(Cast.Person owner) {
    return owner.equals(revoked);
  }

  /** Notes that a ledger has lost a stream's enrolment. */
  void forget(Source stream) {
    consents.remove(stream);
    excuse(stream);
  }
}
