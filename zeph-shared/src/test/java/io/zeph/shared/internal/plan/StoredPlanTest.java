package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoredPlanTest {
  private static final Committee COMMITTEE =
      new Committee(
          List.of(Bytes.utf8("certificate")), 7, List.of(new RowSensitivity(2, Bytes.utf8("1"))));

  @ParameterizedTest
  @EnumSource(names = {"PAIRWISE", "TRUSTEES", "TWO_SERVER"})
  void setup_isReadFromTwoFields_andWrittenBack(Protocol protocol) {
    ProtocolSetup expected =
        switch (protocol) {
          case PAIRWISE -> ProtocolSetup.PAIRWISE;
          case TRUSTEES -> new ProtocolSetup.Trustees(COMMITTEE);
          case TWO_SERVER -> new ProtocolSetup.TwoServer(COMMITTEE, "name: Meter");
          case PROVED -> throw new IllegalArgumentException("version 1 has no such plan");
        };

    Plan plan = Plan.FORMAT.decode(stored(protocol, protocol.needsThirdParty()));

    assertThat(plan.setup()).isEqualTo(expected);
    assertThat(plan.protocol()).isEqualTo(protocol);
    assertThat(Plan.FORMAT.decode(Plan.FORMAT.encode(plan))).isEqualTo(plan);
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIRWISE", "TRUSTEES", "TWO_SERVER"})
  void trusteesThatDoNotFitTheProtocol_areMalformed(Protocol protocol) {
    byte[] bytes = stored(protocol, !protocol.needsThirdParty());

    assertThatThrownBy(() -> Plan.FORMAT.decode(bytes))
        .isInstanceOf(MalformedException.class)
        .hasMessage("malformed plan: invalid Plan");
  }

  private static byte[] stored(Protocol protocol, boolean withTrustees) {
    Plan base = Plans.plan(Condition.ALWAYS, 10, 3);
    StoredPlan.Panel panel =
        new StoredPlan.Panel(COMMITTEE.certificates(), 7, COMMITTEE.sensitivities(), "name: Meter");
    return Plan.FORMAT.encodeFirstVersion(
        new StoredPlan.V1(
            "zeph",
            "app",
            "q",
            "route",
            1,
            protocol,
            base.disclosure(),
            base.filter(),
            0,
            1,
            10,
            3,
            9,
            List.of(),
            100,
            Bytes.EMPTY,
            withTrustees ? panel : null,
            null));
  }
}
