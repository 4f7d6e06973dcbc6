package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.ledger.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the roles' SQL to what both engines run, also where no other test takes it to both. */
class LedgerSqlTest {
  /** A whole argument that is a text block, or a sum of literals. */
  private static final Pattern CONSTANT =
      Pattern.compile(
          "(?:\"\"\"[^\"]*+\"\"\"|\"[^\"\\n]*+\"(?:\\s*+\\+\\s*+\"[^\"\\n]*+\")*+)(?=\\s*[,);])");

  private static final Pattern ENGINES_OWN =
      Pattern.compile("Sqlite|Postgres|Tables|KeyDatabase|NotedRows|ChangeCapture|Transfer\\.");

  @TempDir Path folder;

  @Test
  void migrations_leadToTheSameTables() {
    try (Database file = LedgerFiles.inMemory();
        Database postgres = LedgerFiles.home(folder, LocalPostgres.get().newSchema()).open()) {
      assertThat(new Ledger(postgres).tables()).isNotEmpty().isEqualTo(new Ledger(file).tables());
    }
  }

  @Test
  void everyStatement_runsInPostgres() throws IOException {
    List<String> statements = statements();
    Map<String, String> failures = new TreeMap<>();
    try (Database database = LedgerFiles.home(folder, LocalPostgres.get().newSchema()).open()) {
      Ledger ledger = new Ledger(database);
      for (String sql : statements) {
        Object[] nulls = new Object[(int) sql.chars().filter(c -> c == '?').count()];
        try {
          if (sql.startsWith("SELECT")) {
            ledger.exists(sql, nulls);
          } else {
            ledger.update(sql, nulls);
            ledger.exists("SELECT 1");
          }
        } catch (LedgerException e) {
          if (!e.getMessage().contains("violates not-null constraint")) {
            failures.put(sql, e.getMessage());
          }
        }
        ledger.rollback();
      }
    }
    assertThat(statements).hasSizeGreaterThan(80);
    assertThat(failures).isEmpty();
  }

  private static List<String> statements() throws IOException {
    List<String> all = new ArrayList<>();
    for (String sources : List.of("src/main/java", "../party/src/main/java")) {
      try (Stream<Path> files = Files.walk(Path.of(sources))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (!ENGINES_OWN.matcher(file.getFileName().toString()).find()) {
            CONSTANT
                .matcher(Files.readString(file))
                .results()
                .map(MatchResult::group)
                .map(java -> java.replaceAll("\"\\s*\\+\\s*\"|\"|\\\\\n", "").strip())
                .filter(sql -> sql.matches("(?s)(SELECT|INSERT|UPDATE|DELETE) .*"))
                .filter(sql -> !sql.contains("%s"))
                .forEach(all::add);
          }
        }
      }
    }
    return all;
  }
}
