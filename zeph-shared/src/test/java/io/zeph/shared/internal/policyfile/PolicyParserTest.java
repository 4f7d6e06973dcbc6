package io.zeph.shared.internal.policyfile;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.EXAMPLES;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.policy;
import static io.zeph.shared.internal.Fixtures.schema;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.TextFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyParserTest {
  private static PolicyDocument parse(String yaml) {
    return PolicyParser.parse("p.yaml", yaml, SENSOR);
  }

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }

  @Test
  void parse_thePapersAnnotation() {
    Choice choice =
        new Choice(
            "heartrate",
            "aggr",
            OptionKind.AGGREGATE,
            100,
            HOUR,
            300_000,
            0,
            Protocol.PAIRWISE,
            null,
            Limits.NONE);
    Policy policy =
        new Policy(
            "app.com",
            millis("2020-04-20T00:00:00Z"),
            millis("2021-04-20T00:00:00Z"),
            false,
            List.of(choice));
    assertThat(parse(TextFiles.read(EXAMPLES.resolve("medical-sensor/policy-annotation.yaml"))))
        .isEqualTo(
            new PolicyDocument(
                policy,
                Map.of("ageGroup", "middle-aged", "region", "California"),
                "235632224234",
                "2474b75564b"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "privacyPolicy:\n- hrv:\n    option: aggr\n    clients: large",
        "privacyPolicy:\n- hrv:\n  option: aggr\n  clients: 1000\n- heartrate:\n  option: priv",
        "privacyPolicy: {hrv: aggr, heartrate: private}"
      })
  void parse_everySpelling_givesOnePolicy(String yaml) {
    assertThat(parse(yaml).policy())
        .isEqualTo(policy(SENSOR, "hrv: {option: aggr, clients: 1000, window: 60m}"));
  }

  @Test
  void parse_termLeftOut_takesTheStrictest() {
    Choice choice = policy(METER, "kwh: noisy").choicesOf("kwh").get(0);
    assertThat(choice.clients()).isEqualTo(100);
    assertThat(choice.window().meanMillis()).isEqualTo(DAY);
    assertThat(choice.budget()).isEqualTo(new Budget(1_000_000, DAY));
  }

  @Test
  void parse_nothingListed_isAllPrivate() {
    assertThat(parse("privacyPolicy:").policy()).isEqualTo(Policy.ALL_PRIVATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2020-04-20 08:00", "2020-04-20T08:00:00Z", "2020-04-20T10:00+02:00"})
  void parse_time_isUtcUnlessItHasAnOffset(String time) {
    assertThat(parse("privacyPolicy:\nvalidTo: " + time).policy().validUntilMillis())
        .isEqualTo(millis("2020-04-20T08:00:00Z"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "" | needs the key privacyPolicy
          privacyPolicy: {hvr: aggr} | p.yaml:1:17: unknown attribute 'hvr'. Did you mean hrv?
          privacyPolicy: {hrv: agg} | Did you mean aggr?
          privacyPolicy: {hrv: } | hrv needs a value
          privacyPolicy: {hrv: shifted} | only for heartrate
          privacyPolicy: [{hrv: priv}, {hrv: open}] | hrv is listed twice
          privacyPolicy: {hrv: {option: aggr, client: 10}} | Did you mean clients?
          privacyPolicy: {hrv: {option: aggr, clients: 5}} | Choose from 10, 100, 1000.
          privacyPolicy: {hrv: {option: aggr, window: 1m}} | does not offer window 1m
          privacyPolicy: {hrv: {option: open, clients: 10}} | no clients to choose
          {privacyPolicy: {}, validTo: } | validTo needs a value
          {privacyPolicy: {}, validTo: 01/02/2024} | write a date
          {privacyPolicy: {}, validFrom: 2024-01-02, validTo: 2024-01-02} | must be later
          {privacyPolicy: {}, service: a, serviceID: b} | also set on line 1
          {privacyPolicy: {}, metadataAttributes: {age: old}} | p.yaml:1:42: age must be a whole number
          stream: {type: Other, privacyPolicy: {}} | but the schema is MedicalSensor
          """)
  void parse_wrongPolicy_throws(String yaml, String message) {
    assertInvalid(() -> parse(yaml)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "~", "NULL", "007", "a: b # c", "*x", "option", "<<", "größe 😀"})
  void writer_awkwardNames_stayText(String name) {
    Schema schema =
        schema(
            """
            name: S
            tick: 1s
            streamAttributes: [{name: '%s', type: boolean}]
            streamPolicyOptions: [{name: '%1$s', option: public}]
            """
                .formatted(name));
    Policy policy =
        new Policy(name, 1, 2, true, policy(schema, "'%s': '%1$s'".formatted(name)).choices());
    assertThat(PolicyParser.parse("p", PolicyWriter.yaml(policy, schema), schema).policy())
        .isEqualTo(policy);
  }
}
