package io.zeph.server.internal.explain;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planning;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.OptionKind;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts the choices in the policies of a schema's streams, and what running queries hold. */
public final class OwnerChoices {
  /** A choice for an attribute, with the only recipient that the policy allows, if it names one. */
  public record Terms(Choice choice, @Nullable PublicKeys recipient) {}

  /** How many streams have some terms, and how many of those no running query holds. */
  public record Count(Terms terms, int streams, int free) {}

  private final Map<String, Map<Terms, Count>> counts = new HashMap<>();
  private final Map<String, Map<String, Integer>> holders = new HashMap<>();

  /** Takes the current plans of the schema's running queries. */
  OwnerChoices(Catalog catalog, String schema, Map<CatalogEntry.Query, Planning> running) {
    Map<String, Set<String>> heldStreams = new HashMap<>();
    running.forEach(
        (query, planning) -> {
          for (Group group : planning.groups()) {
            for (Candidate member : group.roster()) {
              for (String attribute : member.exclusive()) {
                heldStreams
                    .computeIfAbsent(attribute, unused -> new HashSet<>())
                    .add(member.stream().id());
                holders
                    .computeIfAbsent(attribute, unused -> new LinkedHashMap<>())
                    .merge(query.name(), 1, Integer::sum);
              }
            }
          }
        });
    for (CatalogStream stream : catalog.streamsOf(schema)) {
      Set<String> twoOptions = stream.policy().attributesWithTwoOptions();
      for (Choice choice : stream.policy().choices()) {
        if (choice.kind() == OptionKind.PRIVATE) {
          continue;
        }
        Terms terms = new Terms(choice, stream.policy().recipient());
        boolean besideOwn = choice.budget() != null && twoOptions.contains(choice.attribute());
        boolean held =
            !besideOwn
                && heldStreams.getOrDefault(choice.attribute(), Set.of()).contains(stream.id());
        counts
            .computeIfAbsent(choice.attribute(), unused -> new LinkedHashMap<>())
            .merge(
                terms,
                new Count(terms, 1, held ? 0 : 1),
                (a, b) -> new Count(terms, a.streams() + b.streams(), a.free() + b.free()));
      }
    }
  }

  /** The most common first. */
  public List<Count> of(String attribute) {
    return counts.getOrDefault(attribute, Map.of()).values().stream()
        .sorted(Comparator.comparingInt(Count::streams).reversed())
        .toList();
  }

  /** The number of streams that each running query holds. */
  public Map<String, Integer> holdersOf(String attribute) {
    return holders.getOrDefault(attribute, Map.of());
  }
}
