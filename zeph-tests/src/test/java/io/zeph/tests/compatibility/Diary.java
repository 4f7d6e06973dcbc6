package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.Retention;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.message.Topics;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.Reader;
import io.zeph.tests.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The frozen deployment's history: a stream with two hours of ones, granted by the ten minutes. */
final class Diary {
  private static final String STREAM = "diary";
  private static final Duration RESOLUTION = Duration.ofMinutes(10);
  private static final Instant FROM = Instant.ofEpochMilli(Story.minute(-120));
  private static final Instant UNTIL = Instant.ofEpochMilli(Story.minute(0));
  private static final PrivateKeys GRANTEE = PrivateKeys.fromSeed(Secret.of(new byte[32]));

  private Diary() {}

  /** Returns the device, whose outbox holds one record from before the granted time. */
  static Device play(World world, ControllerNode controller) {
    Device device =
        world.enrol(controller, List.of(world.enrolment(STREAM, "privacyPolicy: {}"))).get(0);
    device.startNewChain(FROM.toEpochMilli() - 30_000);
    for (long time = FROM.toEpochMilli() - 30_000; time < UNTIL.toEpochMilli(); time += 30_000) {
      device.read(time, Map.of("level", 1));
    }
    byte[] late = device.advance(UNTIL.toEpochMilli()).outbox().remove(0);
    device.upload();
    GrantRequest request =
        new GrantRequest(
            STREAM,
            "view",
            new Reader(world, GRANTEE).publicKey(),
            List.of(STREAM),
            List.of("level"),
            FROM,
            UNTIL,
            RESOLUTION,
            false);
    Consumer<Registry> wishes =
        registry -> {
          registry.grants().grant(request, false);
          registry.grants().release(STREAM, "view", world.now());
          registry.retention().rollUp(STREAM, FROM, FROM.plus(RESOLUTION), RESOLUTION);
          registry.retention().setRule(STREAM, new Retention(null, null, Duration.ofDays(3650)));
        };
    controller.host().apply(world.now(), wishes);
    assertThat(total(world)).isEqualTo(240);
    device.outbox().add(late);
    return device;
  }

  static long total(World world) {
    return new Reader(world, GRANTEE)
        .library()
        .open(STREAM)
        .totals(List.of("level"), FROM, UNTIL)
        .sum("level")
        .longValueExact();
  }

  /** An order's version is looked up only when another order comes. */
  static void repeatAnOrder(World world) {
    world.logs().of(world.topics().records()).stream()
        .filter(message -> SignedCommand.FORMAT.matches(message.value()))
        .findFirst()
        .ifPresent(world.logs()::append);
  }

  /** What questions, answers and grants hold under their seals. */
  static List<byte[]> unsealed(List<Logs.Message> messages, Fixtures fixtures) {
    DeploymentFolder folder = DeploymentFolder.open(fixtures.deployment());
    Secret agreed =
        GRANTEE.agree(
            Trust.parseUnverified(Pem.decodeCertificate(folder.serviceCertificate())).keys());
    List<byte[]> values = new ArrayList<>();
    Map<String, SealedRequest> questions = new HashMap<>();
    for (Logs.Message message : messages) {
      Topics topics = new Topics(message.topic().substring(0, message.topic().indexOf('.')));
      boolean record = message.topic().equals(topics.records());
      if (record && SealedRequest.FORMAT.matches(message.value())) {
        SealedRequest question = SealedRequest.FORMAT.decode(message.value());
        questions.put(question.id().hex(), question);
        values.add(ReaderRequest.FORMAT.encode(question.open(agreed, topics).orElseThrow()));
      } else if (message.topic().equals(topics.answers())) {
        values.add(
            ReaderAnswer.FORMAT.encode(
                questions
                    .get(message.key())
                    .openAnswer(message.value(), agreed, topics)
                    .orElseThrow()));
      } else if (record && SignedCommand.FORMAT.matches(message.value())) {
        SignedCommand signed = SignedCommand.FORMAT.decode(message.value());
        if (signed.body().command() instanceof StorageCommand.Grant grant) {
          values.add(
              GRANTEE.open(GrantKeys.LABEL, grant.terms().id(), signed.sealedKeys()).orElseThrow());
        }
      }
    }
    return values;
  }
}
