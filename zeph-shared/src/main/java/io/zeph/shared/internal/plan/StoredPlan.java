package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Frozen;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The byte layout of a {@link Plan}, in which three fields hold its {@link ProtocolSetup}. */
record StoredPlan(
    String deployment,
    String service,
    String query,
    String route,
    long generation,
    Protocol protocol,
    Disclosure disclosure,
    Condition filter,
    long fromMillis,
    long untilMillis,
    int floor,
    int colluders,
    int deltaExponent,
    List<Distortion> distortions,
    int rosterSize,
    Bytes rosterRoot,
    @Nullable Panel panel,
    @Nullable PublicKeys recipient,
    @Nullable CellWords cells,
    long lateMillis,
    @Nullable Lineage lineage,
    Bytes verifier)
    implements Frozen<Plan> {

  /** A {@link Committee}, and a schema that is empty except under two-server. */
  record Panel(
      List<Bytes> certificates,
      int countedOwners,
      List<RowSensitivity> reaches,
      String schemaYaml) {
    static Optional<Panel> of(ProtocolSetup setup) {
      return setup.match(
          new ProtocolSetup.Cases<>() {
            @Override
            public Optional<Panel> pairwise() {
              return Optional.empty();
            }

            @Override
            public Optional<Panel> trustees(ProtocolSetup.Trustees trustees) {
              return of(trustees.committee(), "");
            }

            @Override
            public Optional<Panel> twoServer(ProtocolSetup.TwoServer twoServer) {
              return of(twoServer.committee(), twoServer.schemaYaml());
            }

            @Override
            public Optional<Panel> proved(ProtocolSetup.Proved proved) {
              return Optional.empty();
            }
          });
    }

    private static Optional<Panel> of(Committee committee, String schemaYaml) {
      return Optional.of(
          new Panel(
              committee.certificates(),
              committee.countedOwners(),
              committee.sensitivities(),
              schemaYaml));
    }

    Committee committee() {
      return new Committee(certificates, countedOwners, reaches);
    }
  }

  record V1(
      String deployment,
      String service,
      String query,
      String route,
      long generation,
      Protocol protocol,
      Disclosure disclosure,
      Condition filter,
      long fromMillis,
      long untilMillis,
      int floor,
      int colluders,
      int deltaExponent,
      List<Distortion> distortions,
      int rosterSize,
      Bytes rosterRoot,
      @Nullable Panel panel,
      @Nullable PublicKeys recipient)
      implements Frozen<Plan> {
    @Override
    public Plan upgrade() {
      return new StoredPlan(
              deployment,
              service,
              query,
              route,
              generation,
              protocol,
              disclosure,
              filter,
              fromMillis,
              untilMillis,
              floor,
              colluders,
              deltaExponent,
              distortions,
              rosterSize,
              rosterRoot,
              panel,
              recipient,
              null,
              Plan.DEFAULT_LATE_MILLIS,
              null,
              Bytes.EMPTY)
          .upgrade();
    }
  }

  StoredPlan(Plan plan) {
    this(
        plan.deployment(),
        plan.service(),
        plan.query(),
        plan.route(),
        plan.generation(),
        plan.protocol(),
        plan.disclosure(),
        plan.filter(),
        plan.fromMillis(),
        plan.untilMillis(),
        plan.floor(),
        plan.colluders(),
        plan.deltaExponent(),
        plan.distortions(),
        plan.rosterSize(),
        plan.rosterRoot(),
        Panel.of(plan.setup()).orElse(null),
        plan.recipient(),
        plan.cells(),
        plan.lateMillis(),
        plan.lineage(),
        plan.setup() instanceof ProtocolSetup.Proved proved ? proved.verifier() : Bytes.EMPTY);
  }

  @Override
  public Plan upgrade() {
    return new Plan(
        deployment,
        service,
        query,
        route,
        generation,
        setup(),
        disclosure,
        filter,
        fromMillis,
        untilMillis,
        floor,
        colluders,
        deltaExponent,
        distortions,
        rosterSize,
        rosterRoot,
        recipient,
        cells,
        lateMillis,
        lineage);
  }

  private ProtocolSetup setup() {
    ProtocolSetup setup =
        switch (protocol) {
          case PAIRWISE -> panel == null ? ProtocolSetup.PAIRWISE : null;
          case PROVED -> panel == null ? new ProtocolSetup.Proved(verifier) : null;
          case TRUSTEES -> panel == null ? null : new ProtocolSetup.Trustees(panel.committee());
          case TWO_SERVER ->
              panel == null
                  ? null
                  : new ProtocolSetup.TwoServer(panel.committee(), panel.schemaYaml());
        };
    if (setup == null) {
      throw new IllegalArgumentException("a plan lists trustees exactly if its protocol has them");
    }
    return setup;
  }
}
