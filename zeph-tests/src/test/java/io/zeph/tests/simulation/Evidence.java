package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.CountSum;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The seals, links and counts that a request shows, which the liar takes from records on the wire.
 */
record Evidence(int epoch, long chain, List<Mark> marks, List<Link> links, SummedCounts counts) {
  static Evidence of(Request request) {
    return new Evidence(
        request.epoch(), request.chain(), request.marks(), request.links(), request.counts());
  }

  /** One for each line of the stream that crosses the whole window. */
  static List<Evidence> across(Wire wire, String stream, Window window) {
    return bordersAt(wire, stream, window.end())
        .map(end -> wire.lineTo(stream, end.node(), window.start() / Cast.TICK))
        .filter(line -> !line.isEmpty())
        .map(line -> ofLine(line, wire.countLayout))
        .toList();
  }

  /** Each begins on one branch of a forked producer and ends on another, with the true links. */
  static List<Evidence> spliced(Wire wire, String stream, Window window) {
    List<Evidence> all = new ArrayList<>();
    for (Evidence honest : across(wire, stream, window)) {
      bordersAt(wire, stream, window.start())
          .filter(other -> !other.equals(honest.marks.get(0)))
          .forEach(other -> all.add(honest.startingAt(other, wire.records(stream))));
    }
    return all;
  }

  /** With one more reading in each count, which would turn an owner's bit from 0 to 1. */
  Evidence withAlteredCounts() {
    long[] low = Arrays.stream(counts.low().array()).map(word -> word + 1).toArray();
    return new Evidence(
        epoch, chain, marks, links, new SummedCounts(Words.wrap(low), counts.high(), counts.mac()));
  }

  private Evidence startingAt(Mark first, Map<Node, CipherRecord> records) {
    List<Link> earlier = new ArrayList<>(links);
    CipherRecord record = records.get(marks.get(0).node());
    while (record != null
        && record.head().node().nonce().prefix() != first.node().nonce().prefix()) {
      record.link().ifPresent(link -> earlier.add(0, link));
      record = records.get(record.tail().node());
    }
    List<Mark> swapped = new ArrayList<>(marks);
    swapped.set(0, first);
    return new Evidence(epoch, chain, swapped, earlier, counts);
  }

  private static Stream<Mark> bordersAt(Wire wire, String stream, long millis) {
    return wire.records(stream).values().stream()
        .map(CipherRecord::head)
        .filter(mark -> !mark.node().inner() && mark.node().tick() * Cast.TICK == millis);
  }

  private static Evidence ofLine(List<CipherRecord> line, CountLayout layout) {
    CipherRecord last = line.get(line.size() - 1);
    List<Mark> marks = new ArrayList<>();
    for (CipherRecord record : line) {
      Node tail = record.tail().node();
      if (marks.isEmpty() || (!tail.inner() && tail.tick() % Cast.SKIP_TICKS == 0)) {
        marks.add(record.tail());
      }
    }
    marks.add(last.head());
    List<Link> links = line.stream().flatMap(record -> record.link().stream()).toList();
    SummedCounts counts = null;
    if (last.countMac().length() > 0) {
      CountSum sum = new CountSum(layout);
      line.forEach(sum::add);
      counts = sum.toSummed();
    }
    return new Evidence(last.epoch(), last.chain(), marks, links, counts);
  }
}
