package io.zeph.cli.internal.function;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class FunctionCommandTest {
  private static final Path BILL = Path.of("../../examples/proved-bill/schema.yaml");
  private static final Path STUDY = Path.of("../../examples/stress-study/schema.yaml");

  @TempDir Path folder;

  @Test
  void check_example_printsTheHashThatItsPolicyApproves() throws IOException {
    String[] words = zeph("function", "check", BILL).succeeded().strip().split(" +", -1);

    assertThat(words[0]).isEqualTo("bill");
    assertThat(Files.readString(BILL.resolveSibling("policy.yaml")))
        .contains("function: " + words[1] + "\n");
  }

  @Test
  void check_faultInTheSource_namesItsPlaceInTheSchema() throws IOException {
    Path schema =
        Files.writeString(
            folder.resolve("s.yaml"), Files.readString(BILL).replace("costs.sum()", "cost.sum()"));

    zeph("function", "check", schema).failed(2, "s.yaml:24:21", "cost is not defined");
    zeph("function", "check", BILL, "total").failed(2, "name one of the schema's functions: bill");
    zeph("function", "check", "../../examples/web/schema.yaml").failed(2, "has no functions");
  }

  @Test
  void explain_bill_saysWhatItRevealsAndWhereItRuns() {
    assertThat(zeph("function", "explain", BILL).succeeded())
        .containsSubsequence(
            "Function bill(kwh)",
            "8  output bill = costs.sum()",
            "Option billing, in UTC: with these parameters only",
            "threshold: 600",
            "Option flexible, in UTC: with any parameters",
            "Windows of 1d, with up to 48 ticks",
            "bill, from 0 to 192,000,000",
            "at most 27.6 bits a window",
            "Line 5    server",
            "Line 6    controller: Sigma proof",
            "ms to prove",
            "Set-up    not needed",
            "Windows of 1mo");
  }

  @Test
  void explain_functionTooLargeForSigma_asksForASetUp() throws IOException {
    String drive = Files.readString(Path.of("../../examples/pay-as-you-drive/schema.yaml"));
    Path schema = Files.writeString(folder.resolve("s.yaml"), drive.replace("[1h]", "[2d]"));

    assertThat(zeph("function", "explain", schema).succeeded())
        .contains("controller: Groth16 proof", "Set-up    needed");
  }

  @Test
  void run_readingsAcrossSevenOClock_usesTheLocalClockAndGivenParameters() {
    assertThat(
            zeph(
                    "function",
                    "run",
                    BILL,
                    "--readings",
                    "kwh=0.3,0,0.7,0.2",
                    "--start",
                    "2024-07-01T04:00:00Z",
                    "--time-zone",
                    "Europe/Berlin",
                    "--parameters",
                    "{surcharge: 1}")
                .succeeded())
        .isEqualToIgnoringNewLines("bill: " + (300 * 10 + 700 * 20 + 100 + 200 * 20));
  }

  @ParameterizedTest
  @ValueSource(strings = {"kwh\n0.3\n0.7", "\uFEFF kwh\r\n\"0.3\"\r\n 0.700\r\n\r\n"})
  void run_fileAsPeopleSaveIt_givesOneResult(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("r.csv"), text);

    assertThat(zeph("function", "run", BILL, "--file", file).succeeded())
        .isEqualToIgnoringNewLines("bill: 11500");
  }

  @Test
  void run_badReadings_saysWhereAndWhy() throws IOException {
    Path commas = Files.writeString(folder.resolve("commas.csv"), "kwh\n1\n0,3\n");
    Path semicolons = Files.writeString(folder.resolve("semicolons.csv"), "time;kwh\n1;2\n");
    Path timed = Files.writeString(folder.resolve("timed.csv"), "time,kwh\n17:00,2\n");

    zeph("function", "run", BILL, "--file", timed).failed(2, "consecutive ticks from --start");
    zeph("function", "run", BILL).failed(2, "either --readings or --file");
    zeph("function", "run", BILL, "--file", commas).failed(2, "commas.csv:3", "2 in this row");
    zeph("function", "run", BILL, "--file", semicolons).failed(2, "with commas between columns");
    zeph("function", "run", BILL, "--readings", "kwh=1,21")
        .failed(2, "reading 2", "outside its range");
    zeph("function", "run", BILL, "--readings", "kwh=1,,2").failed(2, "a reading is missing");
    zeph("function", "run", BILL, "--readings", "kwh=1", "--parameters", "{surcharge: 101}")
        .failed(2, "outside 0..100");
    zeph("function", "run", STUDY, "--readings", "meeting=true").failed(2, "conductance, meeting");
    zeph("function", "run", STUDY, "--readings", "meeting=true", "--readings", "conductance=2")
        .failed(2, "schema.yaml:23:7", "this check fails");
  }
}
