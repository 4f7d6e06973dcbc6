package io.zeph.cli.internal.sidecar;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.daemon.Ran;
import io.zeph.cli.internal.terminal.CommandRunner;
import io.zeph.cli.internal.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SidecarMainTest {
  private static final Pattern LISTED_COMMAND = Pattern.compile("(?m)^  ([a-z]+)  ");

  @Test
  void eachCommandOfTheFullArchive_isTheSameHere_orSaysWhereItIs() {
    List<String> present = commandsIn(sidecar("--help"));
    List<String> all = commandsIn(Ran.zeph("--help"));

    assertThat(present).contains("controller", "trustee", "health", "token").isSubsetOf(all);
    assertThat(all).contains("server");
    for (String command : all) {
      if (present.contains(command)) {
        assertThat(sidecar(command, "--help")).isEqualTo(Ran.zeph(command, "--help"));
      } else {
        String message = "zeph " + command + " needs the full archive";
        sidecar(command).failed(2, message);
        sidecar(command, "create", "--config", "server.yaml").failed(2, message);
        assertThat(sidecar(command, "--help").out()).contains(message);
      }
    }
  }

  @Test
  void aReplaysFolder_needsTheFullArchive() {
    sidecar("grant", "list", "alice", "--data-dir", "kept")
        .failed(2, "--data-dir needs the full archive");
  }

  private static List<String> commandsIn(Ran help) {
    return LISTED_COMMAND.matcher(help.succeeded()).results().map(line -> line.group(1)).toList();
  }

  private static Ran sidecar(String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(out, err, /* interactive= */ false, Map.of());
    int code = CommandRunner.run(SidecarMain.commands(terminal), terminal, args);
    return new Ran(
        code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }
}
