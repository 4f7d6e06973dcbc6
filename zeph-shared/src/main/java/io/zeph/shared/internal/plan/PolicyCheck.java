package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Approval;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a policy allows what a query decrypts. The planner runs it on annotations to
 * predict the answer, and each controller runs it on its own copies to give it.
 */
public final class PolicyCheck {
  private PolicyCheck() {}

  public static Checked<Demands> of(
      OutputMap map, String service, Protocol protocol, Policy policy) {
    if (policy.service() != null && !policy.service().equals(service)) {
      return Checked.refuse(Refusal.WRONG_SERVICE);
    }
    Map<String, Choice> chosen = choicesFor(map.disclosure().scope(), policy);
    List<Choice> choices = new ArrayList<>();
    for (String attribute : map.sources()) {
      Optional<Choice> choice = Optional.ofNullable(chosen.get(attribute));
      Refusal refusal =
          choice.isEmpty() ? Refusal.ATTRIBUTE_PRIVATE : check(map, protocol, choice.get());
      if (refusal != null) {
        return Checked.refuse(refusal);
      }
      choices.add(choice.get());
    }
    if (freesParametersBesidePublicReadings(choices)) {
      return Checked.refuse(Refusal.PARAMETERS_NOT_APPROVED);
    }
    Set<String> twoOptions = new HashSet<>(policy.attributesWithTwoOptions());
    twoOptions.retainAll(map.sources());
    return Checked.accept(demands(choices, twoOptions));
  }

  /**
   * The choice that a query meets, for each attribute that is not private. Of two, its scope alone
   * picks one. So a population pays from the budget even where the stream's own option would admit
   * it.
   */
  public static Map<String, Choice> choicesFor(Disclosure.Scope scope, Policy policy) {
    boolean population = scope == Disclosure.Scope.POPULATION;
    Map<String, Choice> chosen = new LinkedHashMap<>();
    for (Choice choice : policy.choices()) {
      if (choice.kind() != OptionKind.PRIVATE) {
        chosen.merge(
            choice.attribute(),
            choice,
            (first, later) -> first.kind().needsPopulation() == population ? first : later);
      }
    }
    return chosen;
  }

  /** The protocol under which a policy lets this output be released, if only one will do. */
  public static Optional<Protocol> protocolOf(OutputMap map, Policy policy) {
    if (map.function().isPresent()) {
      return Optional.of(Protocol.PROVED);
    }
    return choicesFor(map.disclosure().scope(), policy).values().stream()
        .filter(choice -> choice.kind().needsPopulation())
        .filter(choice -> map.sources().contains(choice.attribute()))
        .map(Choice::protocol)
        .findFirst();
  }

  /**
   * Holds a plan's third parties against a policy. Trustees keep the floor and seal for the
   * recipient, so an owner who wants either must trust one of them.
   *
   * @param trustees the names of the plan's trustees, or null if its protocol has none
   */
  public static Optional<Refusal> ofParties(
      Policy policy,
      Demands demands,
      @Nullable Collection<String> trustees,
      @Nullable PublicKeys recipient) {
    if (policy.recipient() != null && !policy.recipient().equals(recipient)) {
      return Optional.of(Refusal.WRONG_RECIPIENT);
    }
    boolean reliesOnThem = demands.hidden() || policy.recipient() != null;
    return trustees != null && reliesOnThem && Collections.disjoint(trustees, policy.trustees())
        ? Optional.of(Refusal.NO_TRUSTED_TRUSTEE)
        : Optional.empty();
  }

  /** The checks that depend on the window, for a policy that {@link #of} accepted. */
  public static Optional<Refusal> ofWindow(OutputMap map, Policy policy, Window window) {
    if (window.start() < policy.validFromMillis() || window.end() > policy.validUntilMillis()) {
      return Optional.of(Refusal.OUTSIDE_VALIDITY);
    }
    long length = map.disclosure().windows().nominalLength(window);
    Map<String, Choice> chosen = choicesFor(map.disclosure().scope(), policy);
    for (String attribute : map.sources()) {
      Choice choice = chosen.get(attribute);
      if (choice == null || length < choice.window().leastMillis()) {
        return Optional.of(Refusal.WINDOW_TOO_FINE);
      }
    }
    return Optional.empty();
  }

  private static @Nullable Refusal check(OutputMap map, Protocol protocol, Choice choice) {
    Disclosure asked = map.disclosure();
    Invocation call = asked.invocation();
    if (call != null) {
      return ofCall(call, asked.windows(), choice);
    }
    Refusal refusal =
        ofChoice(asked.scope(), asked.windows(), asked.epsilonMicros(), protocol, choice);
    return refusal != null ? refusal : LimitsCheck.of(map, choice);
  }

  /**
   * A function can single out any reading, so only its own approval allows it. Over a longer window
   * it is another function, whose value need not follow from the approved ones. Another zone would
   * move the approved prices to other readings.
   */
  private static @Nullable Refusal ofCall(Invocation call, Windows windows, Choice choice) {
    if (choice.kind() == OptionKind.PUBLIC) {
      return null;
    }
    Approval approval = choice.approval();
    if (approval == null
        || !approval.function().equals(call.function())
        || !windows.equals(new Windows(choice.window(), approval.zone(), TimeLength.ZERO))) {
      return Refusal.FUNCTION_NOT_APPROVED;
    }
    return approval.allows(call.parameters()) ? null : Refusal.PARAMETERS_NOT_APPROVED;
  }

  /** The service knows public readings, so they split the classes of ticks as parameters do. */
  private static boolean freesParametersBesidePublicReadings(List<Choice> choices) {
    return choices.stream().anyMatch(choice -> choice.kind() == OptionKind.PUBLIC)
        && choices.stream()
            .map(Choice::approval)
            .anyMatch(each -> each != null && each.leastTicks() > 0);
  }

  /** The fewest readings that some policies allow in a class of ticks with equal parameters. */
  public static int leastTicks(OutputMap map, List<Policy> policies) {
    return policies.stream()
        .flatMap(policy -> policy.choices().stream())
        .filter(choice -> map.sources().contains(choice.attribute()))
        .flatMap(choice -> Stream.ofNullable(choice.approval()))
        .mapToInt(Approval::leastTicks)
        .max()
        .orElse(0);
  }

  /** The checks of one attribute's choice that need only a query's outline, not its outputs. */
  public static @Nullable Refusal ofChoice(
      Disclosure.Scope scope,
      Windows windows,
      long epsilonMicros,
      Protocol protocol,
      Choice choice) {
    if (scope == Disclosure.Scope.EVENTS && choice.kind() != OptionKind.PUBLIC) {
      return Refusal.NOT_PUBLIC;
    }
    if (choice.kind() == OptionKind.PROVED) {
      return Refusal.ONLY_PROVED;
    }
    if (choice.kind().needsPopulation() && scope != Disclosure.Scope.POPULATION) {
      return Refusal.NEEDS_POPULATION;
    }
    if (choice.kind().needsPopulation() && choice.protocol() != protocol) {
      return Refusal.WRONG_PROTOCOL;
    }
    if (choice.kind() == OptionKind.DP_AGGREGATE) {
      if (epsilonMicros == 0) {
        return Refusal.NEEDS_NOISE;
      }
      Budget budget = choice.budget();
      if (budget == null || epsilonMicros > budget.epsilonMicros()) {
        return Refusal.EPSILON_ABOVE_BUDGET;
      }
    }
    if (choice.protocol().fixesWindow() && !isRound(windows, choice)) {
      return Refusal.WINDOW_FIXED;
    }
    if (!windows.size().isMultipleOf(choice.window()) || !movesInSteps(windows, choice)) {
      return Refusal.WINDOW_TOO_FINE;
    }
    return null;
  }

  /**
   * An offset may put borders only where some zone could: on quarters of an hour, or on the owner's
   * own windows. A device cuts its idle time at no others.
   */
  private static boolean movesInSteps(Windows windows, Choice choice) {
    BigInteger step =
        BigInteger.valueOf(choice.window().stepMillis())
            .gcd(BigInteger.valueOf(Schema.ZONE_STEP_MILLIS));
    return windows.offset().stepMillis() % step.longValueExact() == 0;
  }

  private static boolean isRound(Windows windows, Choice choice) {
    return windows.size().equals(choice.window()) && windows.isAlignedToEpoch();
  }

  private static Demands demands(List<Choice> choices, Set<String> twoOptions) {
    int clients = 0;
    int collusionPpm = 0;
    int colluders = 0;
    Set<String> exclusive = new LinkedHashSet<>();
    Map<String, Budget> budgets = new LinkedHashMap<>();
    List<Distortion> distortions = new ArrayList<>();
    for (Choice choice : choices) {
      if (choice.kind().needsPopulation()) {
        clients = Math.max(clients, choice.clients());
        collusionPpm = Math.max(collusionPpm, choice.collusionPpm());
        colluders = Math.max(colluders, choice.colluders());
      }
      if (choice.kind() == OptionKind.DP_AGGREGATE) {
        budgets.put(choice.attribute(), Objects.requireNonNull(choice.budget()));
      } else if (choice.kind() != OptionKind.PUBLIC) {
        exclusive.add(choice.attribute());
      }
      Limits limits = choice.limits();
      if (limits.distorts()) {
        distortions.add(new Distortion(choice.attribute(), limits.shift(), limits.perturb()));
      }
    }
    return new Demands(
        choices.stream().anyMatch(choice -> choice.kind().needsPopulation()),
        choices.stream().noneMatch(choice -> choice.kind() == OptionKind.PUBLIC),
        clients,
        collusionPpm,
        colluders,
        exclusive,
        budgets,
        distortions,
        twoOptions);
  }
}
