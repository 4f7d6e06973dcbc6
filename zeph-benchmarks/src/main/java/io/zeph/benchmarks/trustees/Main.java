package io.zeph.benchmarks.trustees;

import io.zeph.benchmarks.e2e.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The trustee protocol through a real broker: at scale, or with controllers that die. */
public final class Main {
  private static final int OWNERS = 100_000;
  private static final int MORTAL_CONTROLLERS = 1200;

  private Main() {}

  /**
   * Takes {@code --quick}, {@code dropouts} or one population, and a number of owners in place of
   * the usual one.
   */
  public static void main(String[] arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(arguments));
    boolean quick = words.remove("--quick");
    boolean dropouts = words.remove("dropouts");
    List<Scale.Population> populations = new ArrayList<>(List.of(Scale.Population.values()));
    if (populations.stream().anyMatch(each -> words.contains(each.word()))) {
      populations.removeIf(each -> !words.remove(each.word()));
    }
    if (words.size() > 1 || !words.stream().allMatch(word -> word.matches("[1-9]\\d{1,3}00"))) {
      System.err.println(
          "usage: run trustees [--quick] [sidecars | hosted | dropouts] [OWNERS, in hundreds from"
              + " 1000]");
      System.exit(2);
    }
    int owners =
        words.isEmpty() ? (dropouts ? MORTAL_CONTROLLERS : OWNERS) : Integer.parseInt(words.get(0));
    try (Scratch scratch = Scratch.create()) {
      Path folder = scratch.path();
      if (dropouts) {
        Dropouts.run(folder, owners, quick ? 5 : 20);
      } else {
        for (Scale.Population population : populations) {
          Scale.run(
              Files.createDirectory(folder.resolve(population.word())),
              population,
              owners,
              quick ? 3 : 7);
        }
      }
    }
  }
}
