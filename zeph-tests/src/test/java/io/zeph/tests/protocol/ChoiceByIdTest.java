package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Generation;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An analyst cannot name the streams of an exact total. */
class ChoiceByIdTest extends Fleet {
  private static final String BUT_ONE = " WHERE STREAM_ID <> 's3'";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "STREAM_ID <> 's3'",
        "stream_id IN ('s0', 's1', 's2')",
        "STREAM_ID NOT BETWEEN 's3' AND 's4'",
        "STREAM_ID = 'nobody yet'",
        "region = 'north' OR NOT (region IS NULL AND STREAM_ID >= 's3') GROUP BY region"
      })
  void exactTotal_isRefused(String condition) {
    enrol(4, AT_LEAST_3);

    CatalogEntry.Outcome outcome = world.launch(TOTALS + " WHERE " + condition);

    assertThat(outcome.verdict()).isEqualTo(CatalogEntry.Verdict.REFUSED);
    assertThat(outcome.message()).contains("cannot choose its streams by STREAM_ID");
  }

  @Test
  void noise_excusesItOnlyForOwnersWithABudget() {
    enrol(4, NOISY);
    enrol(1, AT_LEAST_3);

    CatalogEntry.Outcome outcome = world.launch(TOTALS + BUT_ONE + " WITH (EPSILON = 1)");
    report(0, world.devices());

    assertThat(outcome.message()).contains("3 of 4 matching streams qualify");
    assertThat(outcomes()).singleElement().asString().endsWith("/3");
  }

  @Test
  void storedQuery_ofAnEarlierRelease_isWithheld_holdsNoAttribute_andStopsNothing() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    // Its first window is under way, with a plan that the controllers have accepted.
    rewrite(
        world.tasks().get(0),
        FormatId.STORED_CATALOG_ENTRY,
        CatalogEntry.class,
        ChoiceByIdTest::byId);
    for (Task task : world.tasks()) {
      rewrite(
          task,
          FormatId.GENERATION,
          Generation.class,
          old ->
              new Generation(
                  old.id(), old.plan(), byId(old.source()), old.labels(), old.emptyReason()));
      task.commit();
    }
    world.restartAll();

    report(0, devices);
    launch(TOTALS.replace(" q ", " mended "));
    report(1, devices);

    assertThat(outcomes()).containsExactly("chosen_by_id", "chosen_by_id");
    assertThat(outcomes("mended")).containsExactly("15/4");
  }

  private static <T> void rewrite(Task task, FormatId id, Class<T> type, UnaryOperator<T> change) {
    Format<T> format = Format.of(id, type);
    for (byte[] key : List.copyOf(task.state().entries().keySet())) {
      if (key[0] == id.letter()) {
        task.state().put(key, format.encode(change.apply(format.decode(task.state().get(key)))));
      }
    }
  }

  private static CatalogEntry byId(CatalogEntry entry) {
    return entry instanceof CatalogEntry.Query old
        ? new CatalogEntry.Query(
            old.name(),
            old.launch(),
            byId(old.source()),
            old.fromMillis(),
            old.untilMillis(),
            old.state())
        : entry;
  }

  private static QuerySource byId(QuerySource source) {
    return new QuerySource(source.sql() + BUT_ONE, source.schemaYaml());
  }

  @Test
  void singleStreams_canBeNamed() {
    List<Device> devices = enrol(4, OWN);

    launch(TOTALS + BUT_ONE + " GROUP BY STREAM_ID");
    report(0, devices);

    assertThat(outcomes()).containsExactlyInAnyOrder("1/1", "2/1", "4/1");
  }
}
