package io.zeph.shared.internal.yaml;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Builds nodes from the parser's events. The library's own composer recurses without a limit, and
 * its messages quote the file, which may hold a password.
 */
final class YamlReader {
  static final int MAX_CHARS = 256 * 1024;
  static final int MAX_DEPTH = 32;
  static final int MAX_ALIASES = 1_000;
  static final int MAX_NODES = 200_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  /** A node, and how many it would be with its aliases written out. */
  private record Anchored(YamlNode node, int size) {}

  private final String source;
  private final Iterator<Event> events;
  private final Map<Anchor, Anchored> anchors = new HashMap<>();
  private int aliases;
  private int nodes;

  private YamlReader(String source, String text) {
    this.source = source;
    // One buffer for all, so that no surrogate pair is cut in two.
    LoadSettings settings = LoadSettings.builder().setBufferSize(text.length() + 1).build();
    events = new Parse(settings).parseString(text).iterator();
  }

  static YamlNode read(String source, String text) {
    if (text.length() > MAX_CHARS) {
      throw new InvalidInputException(source + ": the YAML is over " + MAX_CHARS + " characters");
    }
    try {
      return new YamlReader(source, text).document();
    } catch (MarkedYamlEngineException e) {
      String context = e.getContext() == null ? "" : e.getContext();
      String since =
          e.getContextMark()
              .map(at -> " (" + context + " from line " + (at.getLine() + 1) + ")")
              .orElse("");
      throw place(source, e.getProblemMark())
          .error("invalid YAML: " + e.getProblem() + since + hint(text));
    } catch (ReaderException e) {
      long line = lineAt(text, Math.max(0, text.indexOf(e.getCodePoint())));
      throw new InvalidInputException(
          source, line, "YAML does not allow the character U+%04X".formatted(e.getCodePoint()));
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw new InvalidInputException(source + ": invalid YAML");
    }
  }

  /** Text pasted from a web page often has these, and the parser fails some way past them. */
  private static String hint(String text) {
    int at = text.indexOf('\u00A0');
    return at < 0
        ? ""
        : "; line "
            + lineAt(text, at)
            + " has a no-break space, which YAML does not take for a space";
  }

  private static long lineAt(String text, int index) {
    return (text.substring(0, index) + " ").lines().count();
  }

  private YamlNode document() {
    YamlNode root = new YamlNode.Scalar(new Place(source, 1, 1), "", true);
    while (events.hasNext()) {
      if (events.next().getEventId() != Event.ID.DocumentStart) {
        continue;
      }
      YamlNode next = node(events.next(), 0);
      if (!isNull(next) && !isNull(root)) {
        throw next.place().error("a second YAML document starts here, but a file holds only one");
      }
      root = isNull(next) ? root : next;
    }
    return root;
  }

  static boolean isNull(YamlNode node) {
    return node instanceof YamlNode.Scalar scalar && scalar.isNull();
  }

  private YamlNode node(Event event, int depth) {
    Place place = place(source, event.getStartMark());
    if (depth > MAX_DEPTH) {
      throw place.error("the YAML is nested more than " + MAX_DEPTH + " levels deep");
    }
    if (event instanceof AliasEvent alias) {
      return resolve(alias, place);
    }
    int before = nodes;
    count(1, place);
    YamlNode node;
    if (event instanceof ScalarEvent scalar) {
      boolean isNull = scalar.isPlain() && NULLS.contains(scalar.getValue());
      node = new YamlNode.Scalar(place, scalar.getValue(), isNull);
    } else if (event.getEventId() == Event.ID.SequenceStart) {
      node = sequence(place, depth + 1);
    } else {
      node = mapping(place, depth + 1);
    }
    ((NodeEvent) event)
        .getAnchor()
        .ifPresent(name -> anchors.put(name, new Anchored(node, nodes - before)));
    return node;
  }

  private YamlNode resolve(AliasEvent alias, Place place) {
    Anchored anchored = anchors.get(alias.getAlias());
    if (anchored == null) {
      throw place.error(
          "this alias has no finished anchor before it; quote text that starts with *");
    }
    if (++aliases > MAX_ALIASES) {
      throw place.error("the YAML has more than " + MAX_ALIASES + " aliases");
    }
    count(anchored.size(), place);
    return anchored.node();
  }

  private YamlNode sequence(Place place, int depth) {
    List<YamlNode> items = new ArrayList<>();
    for (Event next = events.next();
        next.getEventId() != Event.ID.SequenceEnd;
        next = events.next()) {
      items.add(node(next, depth));
    }
    return new YamlNode.Sequence(place, items);
  }

  private YamlNode mapping(Place place, int depth) {
    Map<String, YamlNode.Entry> entries = new LinkedHashMap<>();
    for (Event next = events.next();
        next.getEventId() != Event.ID.MappingEnd;
        next = events.next()) {
      YamlNode key = node(next, depth);
      if (!(key instanceof YamlNode.Scalar name)) {
        throw key.place().error("a key must be plain text");
      }
      YamlNode.Entry earlier =
          entries.put(name.text(), new YamlNode.Entry(key.place(), node(events.next(), depth)));
      if (earlier != null) {
        throw key.place()
            .error(
                "the key "
                    + Suggestions.quote(name.text())
                    + " is already on line "
                    + earlier.key().line());
      }
    }
    return new YamlNode.Mapping(place, entries);
  }

  private void count(int more, Place place) {
    nodes += more;
    if (nodes > MAX_NODES) {
      throw place.error("the YAML has more than " + MAX_NODES + " values, counting its aliases");
    }
  }

  private static Place place(String source, Optional<Mark> mark) {
    return mark.map(at -> new Place(source, at.getLine() + 1, at.getColumn() + 1))
        .orElseGet(() -> new Place(source, 1, 1));
  }
}
