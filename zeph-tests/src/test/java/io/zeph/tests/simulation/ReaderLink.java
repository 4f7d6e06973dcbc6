package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.KeyText;
import io.zeph.shared.internal.wire.Words;
import io.zeph.tests.world.Logs;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Carries one reader's questions through the shards, while everybody else goes on. */
final class ReaderLink implements HistoryTransport {
  private static final long PATIENCE_MILLIS = 2000;
  private static final long POLL_MILLIS = 50;

  private final Stage stage;
  private final Scheduler scheduler;
  private final Topics topics;
  private final PrivateKeys keys;
  private boolean liedTo;

  ReaderLink(Stage stage, PrivateKeys keys) {
    this.stage = stage;
    this.keys = keys;
    scheduler = stage.scheduler();
    topics = stage.cast().topics;
  }

  HistoryReader open(String owner) {
    Cast cast = stage.cast();
    return HistoryReader.builder()
        .transport(this)
        .deployment(topics.deployment())
        .key(KeyText.format(keys.seed()))
        .issuerCertificate(Pem.encodeCertificate(cast.issuer.certificate()))
        .serviceCertificate(Pem.encodeCertificate(cast.serviceCertificate))
        .owner(owner)
        .clock(Clock.fixed(Instant.ofEpochMilli(scheduler.now()), ZoneOffset.UTC))
        .build();
  }

  boolean wasLiedTo() {
    return liedTo;
  }

  @Override
  public List<byte[]> exchange(byte[] question) {
    SealedRequest sealed = SealedRequest.FORMAT.decode(question);
    Logs logs = stage.network().logs;
    int shards = sealed.stream().isEmpty() ? Cast.PARTITIONS : 1;
    for (int shard = 0; shard < shards; shard++) {
      logs.append(
          new Logs.Message(topics.records(), shards > 1 ? shard : null, sealed.stream(), question));
    }
    for (long waited = 0; waited < PATIENCE_MILLIS; waited += POLL_MILLIS) {
      letOthersRun();
      List<byte[]> answers = new ArrayList<>();
      for (int shard = 0; shard < Cast.PARTITIONS; shard++) {
        logs.partition(topics.answers(), shard).stream()
            .filter(message -> message.key().equals(sealed.id().hex()))
            .findFirst()
            .ifPresent(message -> answers.add(message.value()));
      }
      if (answers.size() >= shards) {
        return answers.stream().limit(shards).map(answer -> tamperWith(sealed, answer)).toList();
      }
    }
    throw new ZephException("no answer");
  }

  /** Another party's failure must not pass for a question that was refused. */
  private void letOthersRun() {
    try {
      scheduler.runUntil(scheduler.now() + POLL_MILLIS);
    } catch (ZephException e) {
      throw new Invariant.Violation(Invariant.NO_PARTY_FAILS, e.toString(), e);
    }
  }

  private byte[] tamperWith(SealedRequest question, byte[] answer) {
    Secret agreed = stage.cast().service.agreement(keys.publicKeys());
    if (!(question.openAnswer(answer, agreed, topics).orElseThrow()
        instanceof ReaderAnswer.Sums sums)) {
      return answer;
    }
    List<Segment> segments = new ArrayList<>(sums.segments());
    int at = scheduler.dice.below(segments.size());
    if (segments.get(at).kind() != Segment.Kind.SUM
        || !scheduler.strikes(Fault.HISTORY_ALTERED, 0.7, question.stream())) {
      return answer;
    }
    liedTo = true;
    segments.set(at, altered(segments.get(at)));
    return question.sealAnswer(new ReaderAnswer.Sums(segments, sums.envelopes()), agreed, topics);
  }

  private Segment altered(Segment segment) {
    RangeSum sum = segment.rangeSum();
    if (scheduler.dice.chance(0.3)) {
      return new Segment(segment.fromTick(), segment.untilTick(), Segment.Kind.GAP, sum);
    }
    long[] low = Arrays.stream(sum.low().array()).map(word -> word + 1).toArray();
    return Segment.sum(
        new RangeSum(
            sum.epoch(),
            sum.chain(),
            sum.borders(),
            Words.wrap(low),
            sum.high(),
            sum.macs(),
            sum.rolledUp()));
  }
}
