package io.zeph.tests.mutation;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Lists the mutants of a PIT report that no test kills, and that are not known to change nothing.
 */
public final class Survivors {
  private Survivors() {}

  /** Takes the report and the list of equivalent mutants. */
  public static void main(String[] arguments) throws Exception {
    List<String> equivalent = new ArrayList<>();
    Files.readAllLines(Path.of(arguments[1]))
        .forEach(line -> equivalent.add(line.split(":", 2)[0]));
    NodeList mutants =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(Path.of(arguments[0]).toFile())
            .getElementsByTagName("mutation");
    int killed = 0;
    int unexplained = 0;
    for (int i = 0; i < mutants.getLength(); i++) {
      Element mutant = (Element) mutants.item(i);
      if (mutant.getAttribute("detected").equals("true")) {
        killed++;
      } else if (!equivalent.remove(nameOf(mutant))) {
        unexplained++;
        System.out.printf(
            "%s: line %s, %s, %s%n",
            nameOf(mutant),
            text(mutant, "lineNumber"),
            mutant.getAttribute("status"),
            text(mutant, "description").replaceAll(" for io/.*", ""));
      }
    }
    System.out.printf(
        "%d mutants, %d killed, %d equivalent, %d unexplained%n",
        mutants.getLength(), killed, mutants.getLength() - killed - unexplained, unexplained);
    System.exit(unexplained == 0 ? 0 : 1);
  }

  /** Leaves out the line, so that the name outlives edits elsewhere in the file. */
  private static String nameOf(Element mutant) {
    return "%s.%s %s"
        .formatted(
            text(mutant, "mutatedClass").replaceAll(".*\\.", ""),
            text(mutant, "mutatedMethod").replaceAll("^lambda\\$|\\$\\d+$", ""),
            text(mutant, "mutator").replaceAll(".*\\.|Mutator$", ""));
  }

  private static String text(Element mutant, String tag) {
    return mutant.getElementsByTagName(tag).item(0).getTextContent();
  }
}
