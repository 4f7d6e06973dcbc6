package io.zeph.cli.internal.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

class CommandRunnerTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Command(name = "fail", description = "Throw.")
  private record Failing(RuntimeException failure) implements Runnable {
    @Override
    public void run() {
      throw failure;
    }
  }

  @Test
  void run_eachKindOfFailure_givesItsCodeAndOneLine() {
    assertThat(run(new ZephException("broken"), "fail")).isEqualTo(1);
    assertThat(run(new InvalidInputException("f.csv", 7, "wrong"), "fail")).isEqualTo(2);
    assertThat(run(new PolicyRefusedException("private"), "fail")).isEqualTo(3);

    assertThat(err.toString(StandardCharsets.UTF_8).lines())
        .containsExactly("zeph: broken", "zeph: f.csv:7: wrong", "zeph: private");
    assertThat(out.size()).isZero();
  }

  @Test
  void run_unexpectedFailure_printsNoStackTrace() {
    assertThat(run(new IllegalStateException("bug"), "fail")).isEqualTo(1);
    assertThat(err.toString(StandardCharsets.UTF_8)).contains("bug", "ZEPH_DEBUG").hasLineCount(1);
  }

  @Test
  void run_misspeltCommand_suggestsTheRightOne() {
    assertThat(run(new ZephException("unused"), "faill")).isEqualTo(2);
    assertThat(err.toString(StandardCharsets.UTF_8)).contains("did you mean fail?");
  }

  @Test
  void run_readerHasGone_endsQuietly() {
    assertThat(run(new ClosedPipeException(new IOException()), "fail")).isZero();
    assertThat(err.size()).isZero();
  }

  @Test
  void run_commandThatIsNotNamed_isListedButNeverMade() {
    Terminal terminal = new Terminal(out, err, /* interactive= */ false, Map.of());
    Subcommand unmade =
        Subcommand.of(
            Failing.class,
            () -> {
              throw new AssertionError("made");
            });

    assertThat(CommandRunner.run(List.of(unmade), terminal, "--help")).isZero();
    assertThat(out.toString(StandardCharsets.UTF_8)).contains("fail  Throw.");
  }

  private int run(RuntimeException failure, String... args) {
    Terminal terminal = new Terminal(out, err, /* interactive= */ false, Map.of());
    return CommandRunner.run(
        List.of(Subcommand.of(Failing.class, () -> new Failing(failure))), terminal, args);
  }
}
