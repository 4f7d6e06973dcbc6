package io.zeph.controller.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A plan that is honest until a test changes it: the hourly count and sum of {@code use}. */
public final class Draft {
  static final Attribute USE = Deployment.SCHEMA.attribute("use").orElseThrow();
  static final Attribute HEAT = Deployment.SCHEMA.attribute("heat").orElseThrow();

  private final Deployment deployment;
  final List<RosterEntry> roster = new ArrayList<>();
  String deploymentName = "zeph";
  String service = "analytics";
  String query = "Hourly";
  long generation;
  Disclosure.Scope scope = Disclosure.Scope.POPULATION;
  Column column = Column.sums(USE, null, null);
  List<List<Integer>> rows;
  List<String> pseudonyms = List.of();
  List<String> raw = List.of();
  Windows windows = new Windows(Deployment.HOUR, Windows.UTC);
  long epsilonMicros;
  Condition filter = Condition.ALWAYS;
  long from;
  long until = Long.MAX_VALUE;
  long lateMillis = Plan.DEFAULT_LATE_MILLIS;
  int floor = 3;
  int colluders = 1;
  int deltaExponent = 9;
  List<Distortion> distortions = List.of();
  ProtocolSetup setup = ProtocolSetup.PAIRWISE;
  Lineage lineage;
  private Bytes trustee;

  Draft(Deployment deployment, List<String> streams) {
    this.deployment = deployment;
    streams.forEach(s -> roster.add(new RosterEntry(s, deployment.certificates.get(s), true)));
  }

  Draft with(Consumer<Draft> change) {
    change.accept(this);
    return this;
  }

  Draft named(String name) {
    return with(draft -> draft.query = name);
  }

  Draft noisy(double epsilon) {
    return with(draft -> draft.epsilonMicros = Math.round(epsilon * 1e6));
  }

  Draft repairOf(Window window) {
    generation = -1;
    from = window.start();
    until = window.end();
    return this;
  }

  Draft withTrustee(String name) {
    PublicKeys keys = PrivateKeys.generate(deployment.random).publicKeys();
    trustee =
        deployment.issuer.issue(Role.TRUSTEE, name, keys, Deployment.at(0), HostFixture.NEXT_YEAR);
    return this;
  }

  Draft daily() {
    return with(draft -> draft.windows = new Windows(Deployment.DAY, Windows.UTC));
  }

  /** For one stream, without masks. */
  Draft single() {
    scope = Disclosure.Scope.STREAM;
    floor = 0;
    colluders = 0;
    return this;
  }

  /** Lists each stream under the party that its latest annotation names. */
  Draft delegated() {
    for (Annotation annotation : deployment.annotations) {
      roster.replaceAll(
          entry ->
              entry.stream().equals(annotation.stream())
                  ? entry.with(annotation.delegation())
                  : entry);
    }
    return this;
  }

  /** Adds a stream whose owner's controller is elsewhere, with a delegation that the test makes. */
  Draft tenant(String owner, BiFunction<Identity, PrivateKeys, Delegation> delegation) {
    PrivateKeys keys = PrivateKeys.generate(deployment.random);
    peer(owner, keys.publicKeys(), deployment.issuer, HostFixture.NEXT_YEAR);
    RosterEntry entry = roster.remove(roster.size() - 1);
    roster.add(entry.with(delegation.apply(Trust.parseUnverified(entry.certificate()), keys)));
    return this;
  }

  Draft uncounted(int... members) {
    for (int member : members) {
      RosterEntry entry = roster.get(member);
      roster.set(member, new RosterEntry(entry.stream(), entry.certificate(), false));
    }
    return this;
  }

  /** Adds a stream whose controller is elsewhere. */
  Draft peer(String owner, PublicKeys keys, Issuer issuer, Instant notAfter) {
    Bytes certificate = issuer.issue(Role.OWNER, owner, keys, Deployment.at(-1000), notAfter);
    roster.add(new RosterEntry("stream" + roster.size(), certificate, true));
    return this;
  }

  public Server build() {
    List<Identity> owners =
        roster.stream().map(e -> Trust.parseUnverified(e.certificate())).toList();
    List<Bytes> leaves =
        IntStream.range(0, roster.size())
            .mapToObj(i -> roster.get(i).leaf(owners.get(i).name(), owners.get(i).keys().id()))
            .toList();
    List<List<Integer>> opened =
        rows != null ? rows : IntStream.range(0, column.width()).mapToObj(List::of).toList();
    Disclosure disclosure =
        new Disclosure(
            "Meter",
            Deployment.SCHEMA.tickMillis(),
            1,
            scope,
            raw.isEmpty() ? List.of(new Opening(column.id(), opened)) : List.of(),
            pseudonyms,
            raw,
            windows,
            epsilonMicros);
    if (trustee != null) {
      OutputMap map = OutputMap.resolve(disclosure, Deployment.SCHEMA).value();
      setup =
          new ProtocolSetup.Trustees(
              new Committee(List.of(trustee), roster.size(), Sensitivity.ofRows(map)));
    }
    Plan plan =
        new Plan(
            deploymentName,
            service,
            query,
            "route of " + query,
            generation,
            setup,
            disclosure,
            filter,
            from,
            until,
            floor,
            colluders,
            deltaExponent,
            distortions,
            roster.size(),
            Hashes.merkleRoot(leaves),
            null,
            null,
            lateMillis,
            lineage == null ? Lineage.first(roster.size()) : lineage);
    return new Server(deployment, plan, column, List.copyOf(roster), owners);
  }

  Server publish() {
    Server server = build();
    deployment.send(trustee == null ? server.announcement() : List.of(server.assignment()));
    return server;
  }
}
