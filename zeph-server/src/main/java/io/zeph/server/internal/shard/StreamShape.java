package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CountLayout;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an annotation says about its stream's records. Most streams of a schema say the same, and
 * share one.
 */
final class StreamShape {

  /** What equal shapes have in common. Its epochs lack their sealed keys. */
  record Terms(long tickMillis, long skipTicks, List<Annotation.Epoch> epochs) {
    static Terms of(Annotation annotation) {
      return new Terms(
          annotation.tickMillis(),
          annotation.skipTicks(),
          annotation.epochs().stream().map(Terms::withoutKey).toList());
    }

    private static Annotation.Epoch withoutKey(Annotation.Epoch epoch) {
      return new Annotation.Epoch(
          epoch.number(),
          epoch.fromTick(),
          epoch.slots(),
          epoch.rawAttributes(),
          epoch.perEvent(),
          Bytes.EMPTY,
          epoch.registration(),
          epoch.countStrides());
    }
  }

  /**
   * An epoch, with what each of its records needs to know of it.
   *
   * @param place among the stream's epochs
   */
  record Layout(int place, Annotation.Epoch epoch, int width, CountLayout counts) {}

  private final Terms terms;
  private final Layout[] layouts;

  StreamShape(Terms terms) {
    this.terms = terms;
    layouts = new Layout[terms.epochs().size()];
    Arrays.setAll(
        layouts,
        place -> {
          Annotation.Epoch epoch = terms.epochs().get(place);
          return new Layout(place, epoch, epoch.width(), CountLayout.of(epoch));
        });
  }

  Terms terms() {
    return terms;
  }

  @Nullable Layout layout(int epoch) {
    for (Layout layout : layouts) {
      if (layout.epoch().number() == epoch) {
        return layout;
      }
    }
    return null;
  }
}
