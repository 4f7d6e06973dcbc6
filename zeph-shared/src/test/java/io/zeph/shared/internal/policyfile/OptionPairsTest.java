package io.zeph.shared.internal.policyfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.Fixtures;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionPairsTest {
  private static final Schema SCHEMA =
      Fixtures.schema(
          """
          name: S
          tick: 1h
          streamAttributes: [{name: x, type: boolean}]
          streamPolicyOptions:
            - {name: noisy, option: dp-aggregate, clients: [5], window: [1h], budget: {epsilon: 1}}
            - name: split
              option: dp-aggregate
              clients: [5]
              window: [1h]
              budget: {epsilon: 1}
              protocol: two-server
            - {name: exact, option: aggregate, clients: [5], window: [1h]}
            - {name: bill, option: stream-aggregate, window: [1h, 1d]}
            - {name: open, option: public}
          """);

  private static Policy parse(String choices) {
    return PolicyParser.parse("p.yaml", "privacyPolicy:\n  x: " + choices, SCHEMA).policy();
  }

  @Test
  void ownTotalsBesideNoisyOnes_areOnePolicyInEitherOrder_andAreWrittenBack() {
    Policy policy = parse("[{option: bill, window: 1h}, noisy]");

    assertThat(policy.choices()).map(Choice::option).containsExactly("noisy", "bill");
    assertThat(policy)
        .isEqualTo(parse("[noisy, {option: bill, window: 1h}]"))
        .isNotEqualTo(parse("[noisy, bill]"));
    assertThat(PolicyParser.parse("p", PolicyWriter.yaml(policy, SCHEMA), SCHEMA).policy())
        .isEqualTo(policy);
  }

  @Test
  void listOfOne_isThatChoice() {
    assertThat(parse("[bill]")).isEqualTo(parse("bill"));
    assertThat(parse("[private]")).isEqualTo(Policy.ALL_PRIVATE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [exact, bill]               | 14 | one person's. Put a dp-aggregate option beside bill
          [bill, exact]               | 13 | own totals minus all exact totals
          [noisy, exact]              | 14 | exact totals would undo the noise
          [noisy, split]              | 14 | both are dp-aggregate
          [bill, bill]                | 13 | both are stream-aggregate
          [open, noisy]               | 13 | public already allows every query
          [bill, open]                | 13 | public already allows every query
          [split, bill]               | 14 | under pairwise or trustees
          [private, bill]             | 7  | cannot be private and have another option
          [noisy, bill, open]         | 20 | at most two options
          []                          | 6  | needs an option, or private
          [noisy, {option: bill, windo: 1d}] | 29 | Did you mean window?
          [noisy, [bill]]             | 14 | must be a single value
          """)
  void otherCombination_isRefusedWithItsPlace(String choices, int column, String message) {
    assertThatThrownBy(() -> parse(choices))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("p.yaml:2:" + column + ":")
        .hasMessageContaining(message);
  }
}
