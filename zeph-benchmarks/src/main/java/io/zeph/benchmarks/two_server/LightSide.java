package io.zeph.benchmarks.two_server;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.controller.internal.trustee.light.DerivedKeys;
import io.zeph.controller.internal.trustee.light.LightServer;
import io.zeph.controller.internal.trustee.light.LightServerPlan;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.protocol.twoserver.ReportBatch;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundOutput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A light server with a ledger on disk and one plan. The roster is handed to it directly, since a
 * signed plan is limited to {@link Plan#MAX_ROSTER}, and all its owners show one certificate and
 * one consent, whose signature is not checked.
 */
final class LightSide implements AutoCloseable {
  /** Devices that are equal modulo this share a key and answers, so a few reports stand for all. */
  private static final int KINDS = 60;

  private static final int OFFSETS_PER_SUM = 10_000;

  private record Answered(Window round, BitSet dropouts, List<Bytes> pads) {}

  private final Survey survey;
  private final int devices;
  private final Database database;
  private final Ledger ledger;
  private final PrivateKeys keys;
  private final LightServer server;
  private final Bytes planId;
  private final MacKey channel;
  private final List<DeviceKey> deviceKeys = new ArrayList<>();
  private final List<Registrant> registrants = new ArrayList<>();
  private final CachedPeer certificate;
  private final LightServerPlan held;
  private final SplittableRandom random = new SplittableRandom(1);
  private int rounds;
  private @Nullable Answered last;

  LightSide(Survey survey, Path folder, int devices) {
    this.survey = survey;
    this.devices = devices;
    database = LedgerFiles.open(folder);
    ledger = new Ledger(database);
    PartyContext context =
        new PartyContext(survey.settings(folder), ledger, survey.random, Survey.NOW);
    AnswerLog answerLog = new AnswerLog(context, Recovery.CURRENT);
    keys = answerLog.keys();
    server = new LightServer(context, answerLog);
    Plan plan = survey.plan(devices, keys.publicKeys());
    planId = plan.id();
    channel =
        MacKey.of(
            Channel.key(survey.service.agree(keys.publicKeys()), planId, keys.publicKeys().id()));
    for (int kind = 0; kind < KINDS; kind++) {
      Secret secret = Secret.random(32, survey.random);
      deviceKeys.add(DeviceKey.of(secret));
      registrants.add(new Registrant(survey.terms, Registrant.keyIdOf(secret)));
    }
    certificate =
        new CachedPeer(
            survey.certify(Role.OWNER, "owner", PrivateKeys.generate(survey.random).publicKeys()),
            context);

    Consent consent =
        new Consent(
            survey.terms.attributes(),
            new Consent.Span(0, Long.MAX_VALUE, Survey.NOW + Consent.LONGEST_MILLIS),
            Bytes.EMPTY);
    long heap = Report.heap();
    List<LightServerPlan.Member> members = new ArrayList<>(devices);
    for (int device = 0; device < devices; device++) {
      String name = Survey.stream(device);
      members.add(
          new LightServerPlan.Member(
              name, device, name, certificate, registrants.get(device % KINDS), consent));
    }
    long started = System.nanoTime();
    held = server.adopt(planId, plan, members);
    ledger.commit();
    double seconds = Report.secondsSince(started);
    ledger.checkpoint();
    Report.note(
        "adopting %,d devices: %.2f s, %.1f MB of heap, %.1f MB of native ids, a ledger of %.1f MB",
        devices,
        seconds,
        (Report.heap() - heap) / 1e6,
        1e-6 * devices * LightKeys.ID_LENGTH,
        folder.resolve(Database.FILE_NAME).toFile().length() / 1e6);
  }

  /** The seconds from the next round's encoded question until its answer is on disk. */
  double round(int dropouts) {
    Window round = Survey.round(rounds++);
    BitSet absent = draw(dropouts);
    byte[] question =
        Dropouts.FORMAT.encode(
            Dropouts.tagged(planId, Survey.ROUTE, keys.publicKeys().id(), round, absent, channel));

    long started = System.nanoTime();
    OutgoingRecord reply = server.answer(Dropouts.FORMAT.decode(question), held).orElseThrow();
    ledger.commit();
    double seconds = Report.secondsSince(started);

    LightAnswer answer = LightAnswer.FORMAT.decodeTagged(reply.value().toArray());
    if (answer.refusal() != null) {
      throw new IllegalStateException("the light server refused a round: " + answer.refusal());
    }
    last = new Answered(round, absent, answer.pads());
    return seconds;
  }

  /** Throws unless the last answer opens the totals of all devices that had not dropped out. */
  void checkLastRound() {
    Answered answered = Objects.requireNonNull(last);
    int[] present =
        IntStream.range(0, devices).filter(device -> !answered.dropouts().get(device)).toArray();
    int[] kinds = Arrays.stream(present).map(device -> device % KINDS).toArray();
    int[] counts = new int[KINDS];
    Arrays.stream(kinds).forEach(kind -> counts[kind]++);
    List<Bytes> totals = List.of();
    for (int kind = 0; kind < KINDS; kind++) {
      // Double and add: the report, once for each device of its kind.
      List<Bytes> power = ciphertexts(kind, answered.round());
      for (int left = counts[kind]; left > 0; left /= 2) {
        totals = left % 2 == 1 ? RoundOutput.plus(totals, power) : totals;
        power = RoundOutput.plus(power, power);
      }
    }
    survey.check(answered.round(), totals, sumOfOffsets(present), answered.pads(), kinds);
  }

  @Override
  public void close() {
    held.close();
    database.close();
  }

  private BitSet draw(int count) {
    BitSet drawn = new BitSet(devices);
    for (int left = count; left > 0; ) {
      int device = random.nextInt(devices);
      left -= drawn.get(device) ? 0 : 1;
      drawn.set(device);
    }
    return drawn;
  }

  private List<Bytes> ciphertexts(int kind, Window round) {
    Survey.Form form = survey.bits();
    DeviceKey key = deviceKeys.get(kind);
    ReportBatch batch = new ReportBatch(survey.service, Survey.DEPLOYMENT, round, form.statement());
    batch.add(
        0,
        Survey.stream(kind),
        new ReportingDevice(0, key.commitment(), Reports.ZERO),
        survey.sealedReport(form, key, kind, round));
    return batch.verify(survey.rows).totals();
  }

  /** Each offset is what the device's registration would have given the heavy server. */
  private Bytes sumOfOffsets(int[] present) {
    Bytes terms = survey.terms.hash();
    return Reports.addScalars(
        IntStream.rangeClosed(0, present.length / OFFSETS_PER_SUM)
            .parallel()
            .mapToObj(
                part -> {
                  DerivedKeys derived = new DerivedKeys(keys.seed());
                  List<Bytes> offsets = new ArrayList<>();
                  for (int i = part * OFFSETS_PER_SUM;
                      i < Math.min(present.length, (part + 1) * OFFSETS_PER_SUM);
                      i++) {
                    String name = Survey.stream(present[i]);
                    int kind = present[i] % KINDS;
                    offsets.add(
                        derived
                            .keys()
                            .offset(
                                derived.idOf(
                                    certificate.keysId(),
                                    registrants.get(kind).name(name, name, terms)),
                                deviceKeys.get(kind)));
                  }
                  return Reports.addScalars(offsets);
                })
            .toList());
  }
}
