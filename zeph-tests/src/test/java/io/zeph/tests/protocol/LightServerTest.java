package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.Trustee;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.TrusteeNode;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a light server does for a heavy server that lies. */
class LightServerTest extends TwoServerFleet {
  private List<Device> devices;

  private void start(int count, String policy, String sql) {
    devices = enrol(count, policy);
    launch(sql);
    collectReports(devices);
  }

  @Test
  void answer_opensTheSetsTotal_andNoPartOfIt() {
    start(4, PROVED, TOTALS);

    LightAnswer answer = ask(plan(), round(0), 0);

    assertThat(answer.pads()).as("the sum, and its cell's count").hasSize(2);
    assertThat(open(answer, devices.subList(1, 4))).hasValue(14);
    assertThat(open(answer, devices.subList(1, 2))).isEmpty();
    assertThat(open(answer, devices)).isEmpty();
  }

  @Test
  void secondSet_isRefused_alsoAfterACrashOrUnderTheSamePlanSentAgain() {
    start(4, PROVED, TOTALS);
    ask(plan(), round(0));

    assertThat(ask(plan(), round(0), 0).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);
    retire(plan());
    world.restartAll();
    papers().forEach(this::tell);

    assertThat(ask(plan(), round(0), 0).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);
  }

  @Test
  void sameSet_afterACrash_getsTheSameNoise() {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    LightAnswer first = ask(plan(), round(0));

    world.restartAll();

    assertThat(first.refusal()).isNull();
    assertThat(ask(plan(), round(0))).isEqualTo(first);
  }

  @Test
  void otherPlan_opensTheRoundOnlyIfItListsNoneOfTheSameStreams() {
    start(7, PROVED, TOTALS);
    assertThat(ask(show(roster().subList(0, 4)), round(0)).refusal()).isNull();
    world.restartAll();

    assertThat(ask(show(roster().subList(3, 7)), round(0)).refusal())
        .isEqualTo(Refusal.INTERVAL_SPENT);
    assertThat(open(ask(show(roster().subList(4, 7)), round(0)), devices.subList(4, 7)))
        .hasValue(112);
  }

  @Test
  void rosterThatIsForgotten_countsAsListingEverybody() {
    start(6, PROVED, TOTALS);
    Plan first = show(roster().subList(0, 3));
    ask(first, round(0));
    retire(first);

    world.jumpTo(world.now() + Duration.ofDays(8).toMillis());

    List<RosterEntry> others = rosterSignedAnew("").subList(3, 6);
    assertThat(ask(show(others), round(0)).refusal()).isEqualTo(Refusal.INTERVAL_SPENT);
    assertThat(ask(show(others), round(1)).refusal()).isNull();
  }

  @Test
  void dropouts_thatAreTooManyOrUnknown_areRefusedAndSpendNothing() {
    start(4, PROVED, TOTALS);

    assertThat(ask(plan(), round(0), 0, 1).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(plan(), round(0), 4).refusal()).isEqualTo(Refusal.INVALID_ROSTER);
    assertThat(ask(plan(), round(0), 3).refusal()).isNull();
  }

  @Test
  void floor_countsDistinctOwners() {
    enrol(3, PROVED);
    PolicyText policy = PolicyText.of("policy", PROVED);
    world.enrol(
        host,
        Stream.of("s3", "s4")
            .map(id -> Enrolment.of("s0", id, "Sensor").withPolicy(policy))
            .toList());
    launch(TOTALS);
    collectReports(world.devices());

    assertThat(ask(plan(), round(0), 1).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(plan(), round(0), 0, 3, 4).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(plan(), round(0), 0, 3).refusal()).isNull();
  }

  @Test
  void floor_countsNoRevokedOwner() {
    start(3, PROVED, TOTALS);
    assertThat(ask(plan(), round(1)).refusal()).isNull();

    light.host().addRevocations(world.revocationOf("s1"), world.now());

    assertThat(ask(plan(), round(0)).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
  }

  @Test
  void floor_countsNoOwnerWhoseCertificateIsFalseOrHasExpired() {
    start(3, PROVED, TOTALS);
    PrivateKeys keys = PrivateKeys.generate(world.random());
    Instant soon = Instant.ofEpochMilli(minute(2));
    Plan forged =
        show(
            withCertificate(
                Issuer.create("issuer", Instant.EPOCH, soon, world.random())
                    .issue(Role.OWNER, "s0", keys.publicKeys(), Instant.EPOCH, soon),
                keys));
    Plan expiring =
        show(
            withCertificate(
                world.issuer().issue(Role.OWNER, "s0", keys.publicKeys(), Instant.EPOCH, soon),
                keys));
    assertThat(ask(forged, round(0)).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(expiring, round(0)).refusal()).isNull();

    world.jumpTo(minute(3));

    assertThat(ask(expiring, round(1)).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
  }

  @Test
  void plan_againstTheRegisteredTerms_isRefused() {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    Disclosure noisy = plan().disclosure();
    Disclosure understated =
        new Disclosure(
            noisy.schema(),
            noisy.tickMillis() / 2,
            1,
            noisy.scope(),
            noisy.openings(),
            List.of(),
            List.of(),
            noisy.windows(),
            noisy.epsilonMicros());

    assertThat(refusalOf(2, noisy)).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(refusalOf(3, understated)).isEqualTo(Refusal.SCHEMA_MISMATCH);
    assertThat(refusalOf(3, world.bind(TOTALS).disclosure())).isEqualTo(Refusal.NEEDS_NOISE);
    assertThat(refusalOf(3, world.bind(NOISY_TOTALS.replace("0.001", "1")).disclosure()))
        .isEqualTo(Refusal.EPSILON_ABOVE_BUDGET);
    assertThat(refusalOf(3, world.bind(NOISY_TOTALS.replace("level", "lit")).disclosure()))
        .isEqualTo(Refusal.ATTRIBUTE_PRIVATE);
    assertThat(refusalOf(3, noisy)).isNull();
  }

  /** Another name would be another page of the light server's book, and fewer events less noise. */
  @ParameterizedTest
  @CsvSource({
    "name: Sensor, name: Other",
    "tick: 1m, tick: 30s",
    "maxEventsPerTick: 1, maxEventsPerTick: 2",
    "max: 300, max: 3"
  })
  void planWithAForgedSchema_isRefused(String real, String forged) {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    Schema schema = SchemaParser.parse("schema", SENSOR.replace(real, forged));
    Disclosure disclosure =
        Binder.bind(
                Sql.parseQuery("query", NOISY_TOTALS.replace("Sensor", schema.name())),
                List.of(schema))
            .disclosure();
    Committee light = plan().setup().thirdParties().orElseThrow();
    ProtocolSetup lie =
        new ProtocolSetup.TwoServer(
            new Committee(light.certificates(), light.countedOwners(), List.of()), schema.yaml());

    assertThat(ask(show(roster(), 3, disclosure, Map.of("setup", lie)), round(0)).refusal())
        .isEqualTo(Refusal.SCHEMA_MISMATCH);
  }

  @Test
  void plan_forOtherPartiesOrTooFewColluders_isRefused() {
    start(3, PROVED, TOTALS);

    assertThat(
            Stream.<Map<String, Object>>of(
                Map.of("colluders", 0),
                Map.of("service", "other"),
                Map.of("deployment", "other"),
                Map.of("recipient", lightKeys()),
                Map.of()))
        .map(lie -> ask(show(roster(), 3, plan().disclosure(), lie), round(0)).refusal())
        .containsExactly(
            Refusal.COLLUDERS_TOO_FEW,
            Refusal.WRONG_SERVICE,
            Refusal.INVALID_PLAN,
            Refusal.RECIPIENT_UNSUPPORTED,
            null);
  }

  @Test
  void plan_thatChoosesById_isRefused() {
    start(3, PROVED, TOTALS);
    Map<String, Object> lie =
        Map.of("filter", world.bind(TOTALS + " WHERE STREAM_ID <> 's9'").filter());

    assertThat(ask(show(roster(), 3, plan().disclosure(), lie), round(0)).refusal())
        .isEqualTo(Refusal.CHOSEN_BY_ID);
  }

  @Test
  void plan_withFinerBucketsThanTheTerms_isRefused() {
    start(
        3,
        LIGHT
            + "privacyPolicy: {level: {option: proved, clients: 3, window: 1m}, steps:"
            + " provedCoarse}",
        TOTALS);

    assertThat(
            refusalOf(3, world.bind(TOTALS.replace("SUM(level)", "HISTOGRAM(steps)")).disclosure()))
        .isEqualTo(Refusal.BUCKETS_TOO_FINE);
  }

  @Test
  void service_thatIsRevoked_getsNoAnswer() {
    start(3, PROVED, TOTALS);
    BigInteger serial = Trust.parseUnverified(world.serviceCertificate()).serial();

    light
        .host()
        .addRevocations(
            world
                .issuer()
                .revocationList(List.of(serial), Instant.EPOCH, Instant.ofEpochMilli(minute(9))),
            world.now());

    assertThat(ask(plan(), round(0)).refusal()).isEqualTo(Refusal.CERTIFICATE_INVALID);
  }

  @Test
  void registration_underAnOwnersNewKeys_opensNothing() {
    start(3, PROVED, TOTALS);
    PrivateKeys keys = PrivateKeys.generate(world.random());

    assertThat(open(ask(show(withCertificate(certify("s0", keys), keys)), round(0)), devices))
        .isEmpty();
  }

  @Test
  void roster_thatRepeatsAStreamOrInANoisyPlanAnOwner_isRefused() {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    RosterEntry first = roster().get(0);
    RosterEntry twin =
        new RosterEntry("twin", first.certificate(), true, first.device(), null, null);

    assertThat(
            ask(show(Stream.concat(roster().stream(), Stream.of(first)).toList()), round(0))
                .refusal())
        .isEqualTo(Refusal.UNKNOWN_PLAN);
    assertThat(
            ask(show(Stream.concat(roster().stream(), Stream.of(twin)).toList()), round(0))
                .refusal())
        .isEqualTo(Refusal.ONE_STREAM_PER_OWNER);
  }

  @Test
  void lieAboutTermsOrStreams_hasNoConsent() {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    ReportTerms exact =
        ReportTerms.of(schema(), PolicyParser.parse("policy", PROVED, schema()).policy(), "service")
            .orElseThrow();
    List<RosterEntry> relaxed =
        roster().stream()
            .map(
                each ->
                    new RosterEntry(
                        each.stream(),
                        each.certificate(),
                        true,
                        new Registrant(exact, each.device().keyId()),
                        each.consent(),
                        null))
            .toList();
    List<RosterEntry> renamed =
        roster().stream()
            .map(
                each ->
                    new RosterEntry(
                        each.stream() + "'",
                        each.certificate(),
                        true,
                        each.device(),
                        each.consent(),
                        null))
            .toList();

    assertThat(ask(show(relaxed, 3, world.bind(TOTALS).disclosure()), round(0)).refusal())
        .isEqualTo(Refusal.CONSENT_MISSING);
    assertThat(ask(show(renamed), round(0)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
  }

  @Test
  void budget_addsUpOverPlansAndStreamsOfAnOwner_andRenewsWithItsPeriod() {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    List<RosterEntry> otherStreams = rosterSignedAnew("'");
    world.jumpTo(minute(61));

    assertThat(ask(plan(), round(0)).refusal()).isNull();
    assertThat(ask(show(otherStreams), round(0)).refusal()).isEqualTo(Refusal.INTERVAL_SPENT);
    assertThat(ask(show(otherStreams), round(59)).refusal()).isNull();
    assertThat(ask(plan(), round(1)).refusal()).isEqualTo(Refusal.BUDGET_EXHAUSTED);
    assertThat(ask(plan(), round(60)).refusal()).isNull();
  }

  @Test
  void round_thatIsAheadOrNoneOfThePlans_isRefused() {
    start(3, PROVED, TOTALS);

    assertThat(ask(plan(), round(2)).refusal()).isEqualTo(Refusal.INVALID_WINDOW);
    assertThat(ask(plan(), new Window(minute(0) + 1, minute(1) + 1)).refusal())
        .isEqualTo(Refusal.INVALID_WINDOW);
    assertThat(ask(plan(), new Window(minute(0), minute(2))).refusal())
        .isEqualTo(Refusal.INVALID_WINDOW);
  }

  @Test
  void question_withAnotherSetsTag_getsNoAnswer() {
    start(4, PROVED, TOTALS);
    Dropouts real = question(plan(), round(0));
    Dropouts forged =
        new Dropouts(
            real.plan(),
            real.route(),
            real.lightServer(),
            real.round(),
            Bytes.fromHex("01"),
            null,
            real.tag());

    assertThat(light.host().process(List.of(Dropouts.FORMAT.encode(forged)), world.now()))
        .isEmpty();
    assertThat(ask(plan(), round(0)).refusal()).isNull();
  }

  @Test
  void restoredLedger_refusesEarlierRoundsAndTheirBudgetsPeriod(@TempDir Path folder) {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    light.host().backUp(folder.resolve("backup"));
    world.loseJournal();
    Trustee.restore(folder.resolve("backup"), folder.resolve("restored"));
    TrusteeNode restored =
        world.reopenTrustee(LedgerFiles.open(folder.resolve("restored")), keyStore);
    restored.host().confirmAll(world.now());
    List<byte[]> questions =
        Stream.of(0, 5, 60)
            .map(minute -> Dropouts.FORMAT.encode(question(plan(), round(minute))))
            .toList();

    assertThat(restored.host().process(questions, minute(61)))
        .map(reply -> LightAnswer.FORMAT.decodeTagged(reply.value().toArray()).refusal())
        .containsExactly(Refusal.BEFORE_RESTORE, Refusal.BUDGET_EXHAUSTED, null);
  }

  @Test
  void restoredLedger_withItsJournal_refusesOnlyTheRoundsThatItHadOpened(@TempDir Path folder) {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    light.host().backUp(folder.resolve("backup"));
    assertThat(ask(plan(), round(0)).refusal()).isNull();
    Trustee.restore(folder.resolve("backup"), folder.resolve("restored"));
    TrusteeNode restored =
        world.reopenTrustee(LedgerFiles.open(folder.resolve("restored")), keyStore);
    List<byte[]> questions =
        Stream.of(0, 60)
            .map(minute -> Dropouts.FORMAT.encode(question(plan(), round(minute))))
            .toList();

    assertThat(restored.host().process(questions, minute(61)))
        .map(reply -> LightAnswer.FORMAT.decodeTagged(reply.value().toArray()).refusal())
        .containsExactly(Refusal.ALREADY_ANSWERED, null);
  }

  @Test
  void suspendedLightServer_opensNoLaterRoundUntilItIsConfirmed(@TempDir Path folder) {
    start(3, PROVED_NOISY, NOISY_TOTALS);
    light.host().backUp(folder.resolve("backup"));
    world.loseJournal();
    Trustee.restore(folder.resolve("backup"), folder.resolve("restored"));
    TrusteeNode restored =
        world.reopenTrustee(LedgerFiles.open(folder.resolve("restored")), keyStore);

    assertThat(
            restored
                .host()
                .process(List.of(Dropouts.FORMAT.encode(question(plan(), round(60)))), minute(61)))
        .map(reply -> LightAnswer.FORMAT.decodeTagged(reply.value().toArray()).refusal())
        .containsExactly(Refusal.BEFORE_RESTORE);
  }

  @Test
  void registration_storesNothing_andGivesTheSameReceiptAgain() {
    enrol(1, PROVED);
    world.settle();
    byte[] annotation =
        sent(world.topics().trustees(), SignedAnnotation.FORMAT).findFirst().orElseThrow();
    // With another writer on its ledger, any write would throw.
    var unused = new Ledger(ledger);

    List<OutgoingRecord> again = light.host().process(List.of(annotation), world.now());

    assertThat(again)
        .map(reply -> reply.value().toArray())
        .containsExactlyElementsOf(sent(world.topics().replies(), KeyReceipt.FORMAT).toList());
  }

  @Test
  void registration_needsACertifiedOwnersSignatureAndItsOwnKey() {
    Credentials victim = enrol(1, PROVED).get(0).credentials();
    world.settle();
    Registration real =
        SignedAnnotation.FORMAT
            .decode(
                sent(world.topics().trustees(), SignedAnnotation.FORMAT).findFirst().orElseThrow())
            .annotation()
            .registrations()
            .get(0);
    PrivateKeys keys = PrivateKeys.generate(world.random());
    Instant end = Instant.ofEpochMilli(minute(9));
    Bytes certificate =
        world.issuer().issue(Role.OWNER, "accomplice", keys.publicKeys(), Instant.EPOCH, end);
    Bytes uncertified =
        Issuer.create("issuer", Instant.EPOCH, end, world.random())
            .issue(Role.OWNER, "accomplice", keys.publicKeys(), Instant.EPOCH, end);
    Secret own = victim.master();
    Registrant device = new Registrant(real.device().terms(), Registrant.keyIdOf(own));

    assertThat(register(certificate, keys, sealed(keys, device, own))).hasSize(1);
    assertThat(register(uncertified, keys, sealed(keys, device, own))).isEmpty();
    assertThat(register(certificate, world.service().keys(), sealed(keys, device, own))).isEmpty();
    assertThat(register(certificate, keys, sealed(keys, real.device(), own)))
        .as("another key under one name")
        .isEmpty();
    assertThat(register(certificate, keys, sealed(world.service().keys(), device, own)))
        .as("sealed under the owner's other keys, whose receipt the heavy server may hold")
        .isEmpty();
    assertThat(register(certificate, keys, real)).as("the victim's sealed key").isEmpty();
  }

  private Registration sealed(PrivateKeys owner, Registrant device, Secret secret) {
    Bytes context =
        Registration.context(
            world.topics().deployment(), "accomplice", owner.publicKeys().id(), "s0", device);
    return new Registration(
        device,
        lightKeys().id(),
        lightKeys().seal(Registration.LABEL, context, secret.expose(), world.random()),
        0);
  }

  private List<OutgoingRecord> register(
      Bytes certificate, PrivateKeys signer, Registration registration) {
    Annotation.Epoch epoch =
        new Annotation.Epoch(0, 0, List.of(), List.of(), false, Bytes.EMPTY, registration);
    Bytes body =
        Bytes.of(
            Annotation.FORMAT.encode(
                new Annotation(
                    world.topics().deployment(),
                    "s0",
                    1,
                    certificate,
                    "Sensor",
                    MINUTE,
                    1,
                    Map.of(),
                    Policy.ALL_PRIVATE,
                    0,
                    List.of(epoch))));
    return light
        .host()
        .process(
            List.of(
                SignedAnnotation.FORMAT.encode(
                    new SignedAnnotation(body, signer.sign(SignedAnnotation.LABEL, body)))),
            world.now());
  }

  private Refusal refusalOf(int floor, Disclosure disclosure) {
    return ask(show(roster(), floor, disclosure), round(0)).refusal();
  }

  private List<RosterEntry> withCertificate(Bytes certificate, PrivateKeys keys) {
    List<RosterEntry> roster = new ArrayList<>(roster());
    roster.set(0, signed("s0", roster.get(0).device(), certificate, keys));
    return roster;
  }

  private void retire(Plan plan) {
    tell(
        new Broadcast.Retire(
            plan.id(), world.service().keys().sign(Broadcast.Retire.LABEL, plan.id())));
  }
}
