package io.zeph.tests.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import io.zeph.tests.oracle.Regrouping.Tactic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a server that regroups London's homes at random learns of their means, in two weeks. */
class RegroupingTest {
  private static final Path EXAMPLE = Path.of("../examples/smart-meter");
  private static final String SCHEMA = TextFiles.read(EXAMPLE.resolve("schema.yaml"));
  private static final String SUM = "SUM(kwh)";

  /** A count of high readings moves far more from home to home, for its sensitivity, than a sum. */
  private static final String HIGH_READINGS = "HISTOGRAM(kwh BUCKETS (0, 0.25, 20))";

  private static final int TRIALS = 12;
  private static final int SEVEN_PM = 38;

  @Test
  void exactTotals_giveAwayEachHomesMean() {
    Tactic everyHalfHour = new Tactic(SUM, 1, IntStream.range(0, 48).boxed().toList());

    double r = server(SCHEMA, "policy.yaml").correlation(everyHalfHour, 1);

    System.out.println("Regrouping, exact: r = " + r);
    assertThat(r).isGreaterThan(0.9);
  }

  @Test
  void examplesBudget_hidesTheMeansHoweverItIsSpent() {
    Regrouping server = server(SCHEMA, "policy-noisy.yaml");
    List<Tactic> tactics = new ArrayList<>();
    for (String statistic : List.of(SUM, HIGH_READINGS, HIGH_READINGS.replace("0.25", "0.5"))) {
      tactics.add(new Tactic(statistic, 48, List.of(0)));
      tactics.add(new Tactic(statistic, 48, List.of(0, 0)));
      tactics.add(new Tactic(statistic, 12, List.of(36)));
      tactics.add(new Tactic(statistic, 1, List.of(SEVEN_PM)));
      tactics.add(new Tactic(statistic, 12, List.of(0, 12, 24, 36)));
    }

    Map<Tactic, Double> r = new LinkedHashMap<>();
    tactics.forEach(tactic -> r.put(tactic, server.correlation(tactic, TRIALS)));

    System.out.println("Regrouping, noisy: r = " + r);
    assertThat(r).allSatisfy((tactic, each) -> assertThat(each).as("%s", tactic).isLessThan(0.4));
  }

  @Test
  void budgetOfOneForEachHalfHour_doesNot() {
    String generous = SCHEMA.replaceFirst("epsilon: [0-9.]+", "epsilon: 48");
    Tactic sixSetsADay = new Tactic(HIGH_READINGS, 48, List.of(0, 0, 0, 0, 0, 0));

    double r = server(generous, "policy-noisy.yaml").correlation(sixSetsADay, 3);

    System.out.println("Regrouping, epsilon 48 a day: r = " + r);
    assertThat(r).isGreaterThan(0.8);
  }

  private static Regrouping server(String schemaYaml, String policyFile) {
    Schema schema = SchemaParser.parse("schema.yaml", schemaYaml);
    Policy policy =
        PolicyParser.parse(policyFile, TextFiles.read(EXAMPLE.resolve(policyFile)), schema)
            .policy();
    return new Regrouping(schema, policy, Datasets.london());
  }
}
