package io.zeph.shared.internal.policyfile;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.OptionParser;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads {@code privacyPolicy}, and refuses a choice that the schema does not offer. */
final class ChoiceParser {
  private static final String[] TERMS = {"option", "clients", "window", "function"};

  private final Schema schema;
  private final Map<String, List<Choice>> chosen = new HashMap<>();

  private ChoiceParser(Schema schema) {
    this.schema = schema;
  }

  static List<Choice> parse(YamlValue policy, Schema schema) {
    ChoiceParser parser = new ChoiceParser(schema);
    policy.items().forEach(parser::addAll);
    return schema.attributes().stream()
        .flatMap(attribute -> parser.chosen.getOrDefault(attribute.name(), List.of()).stream())
        .toList();
  }

  private void addAll(YamlValue item) {
    Map<String, YamlValue> entries = item.entries();
    String first = entries.keySet().stream().findFirst().orElse("");
    if (entries.containsKey("option") && item.get(first).isNull()) {
      // In `- hrv:` with its terms at the same indentation, they are its siblings.
      add(first, item.get(first), item.allowKeys(first, "option", "clients", "window", "function"));
    } else {
      entries.forEach((name, value) -> add(name, value, checked(value)));
    }
  }

  private void add(String attribute, YamlValue at, YamlValue terms) {
    if (schema.attribute(attribute).isEmpty()) {
      List<String> known = schema.attributes().stream().map(Attribute::name).toList();
      throw at.keyError(Suggestions.unknown("attribute", attribute, known));
    }
    if (chosen.containsKey(attribute)) {
      throw at.keyError(attribute + " is listed twice");
    }
    chosen.put(
        attribute,
        terms.isList() ? choices(attribute, terms) : choice(attribute, terms).stream().toList());
  }

  private static YamlValue checked(YamlValue terms) {
    return terms.isMap() ? terms.allowKeys(TERMS) : terms;
  }

  private List<Choice> choices(String attribute, YamlValue list) {
    List<YamlValue> items = list.items();
    if (items.isEmpty()) {
      throw list.error(attribute + " needs an option, or private");
    }
    if (items.size() > 2) {
      throw items
          .get(2)
          .error(
              attribute
                  + " can have at most two options: one dp-aggregate, and one stream-aggregate or"
                  + " proved");
    }
    List<Choice> choices = new ArrayList<>();
    for (YamlValue item : items) {
      Optional<Choice> choice = choice(attribute, checked(item));
      if (choice.isEmpty() && items.size() > 1) {
        throw item.error(
            attribute + " cannot be private and have another option. Keep one of them.");
      }
      choice.ifPresent(choices::add);
    }
    if (choices.size() == 2) {
      // The order of writing means nothing, so it must not make two policies differ.
      choices.sort(
          Comparator.comparing((Choice each) -> each.kind().needsPopulation())
              .thenComparing(Choice::kind)
              .reversed());
      Optional<String> fault = OptionPairs.fault(choices.get(0), choices.get(1));
      if (fault.isPresent()) {
        throw items.get(1).error(fault.get());
      }
    }
    return choices;
  }

  private Optional<Choice> choice(String attribute, YamlValue terms) {
    YamlValue name = terms.isMap() ? terms.get("option") : terms;
    if (name.text().equalsIgnoreCase(OptionKind.PRIVATE.spelling())) {
      return Optional.empty();
    }
    PolicyOption option = name.oneOf("option", schema.options(), PolicyOption::name);
    if (option.kind() == OptionKind.PRIVATE) {
      return Optional.empty();
    }
    Limits limits = option.limits().get(attribute);
    if (limits == null) {
      throw name.error(
          "the option %s is only for %s"
              .formatted(option.name(), String.join(", ", option.limits().keySet())));
    }
    requireApproved(terms, option);
    return Optional.of(
        new Choice(
            attribute,
            option.name(),
            option.kind(),
            pick(terms, "clients", option.clients(), OptionParser::clients, String::valueOf)
                .orElse(0),
            pick(terms, "window", option.windows(), TimeLength::read, String::valueOf)
                .orElse(TimeLength.ofMillis(schema.tickMillis())),
            option.collusionPpm(),
            option.colluders(),
            option.protocol(),
            option.budget(),
            limits,
            option.approval()));
  }

  /** A name could stand for another program in another copy of the schema. A hash cannot. */
  private static void requireApproved(YamlValue terms, PolicyOption option) {
    Optional<YamlValue> written = terms.isMap() ? terms.find("function") : Optional.empty();
    FunctionOffer offer = option.offer();
    if (offer == null) {
      if (written.isPresent()) {
        throw written.get().keyError("this option has no function to approve");
      }
      return;
    }
    String hash = offer.function().hash().hex();
    if (written.filter(value -> value.text().strip().equalsIgnoreCase(hash)).isEmpty()) {
      throw written
          .orElse(terms)
          .error(
              "%s. Read it with `zeph function explain`, and to approve it write {option: %s, function: %s}"
                  .formatted(
                      (written.isEmpty()
                              ? "this option runs the function %s"
                              : "the schema's function %s has another hash")
                          .formatted(offer.function().name()),
                      option.name(),
                      hash));
    }
  }

  /** A term that the owner leaves out takes the strictest value on offer. */
  private static <T extends Comparable<T>> Optional<T> pick(
      YamlValue terms,
      String key,
      List<T> offered,
      Function<YamlValue, T> read,
      Function<T, String> spell) {
    Optional<YamlValue> written = terms.isMap() ? terms.find(key) : Optional.empty();
    if (written.isEmpty()) {
      return offered.stream().max(Comparator.naturalOrder());
    }
    if (offered.isEmpty()) {
      throw written.get().keyError("this option has no " + key + " to choose");
    }
    T value = read.apply(written.get());
    if (!offered.contains(value)) {
      String choices = offered.stream().map(spell).collect(Collectors.joining(", "));
      throw written
          .get()
          .error(
              "this option does not offer "
                  + key
                  + " "
                  + spell.apply(value)
                  + ". Choose from "
                  + choices
                  + ".");
    }
    return Optional.of(value);
  }
}
