package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.PrivacyController;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.shared.internal.message.OldSchemas;
import io.zeph.shared.internal.text.KeyText;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** A schema that 0.1.0 stored keeps its defaults, and no other schema gets them. */
class OldSchemaTest extends OnFixtures {
  private static final String DOOR =
      "name: Door\ntick: 1m\nstreamAttributes: [{name: opened, type: boolean}]\n";

  @Test
  void sameTextAgain_changesNothing_andTheTransformerNamesIt() throws IOException {
    var controller = resume(fixtures.lastSnapshot()).host();
    String text = world.catalog().schema("Sensor").orElseThrow().schema().yaml();

    register("again", text);
    assertThat(world.catalog().schema("Sensor").orElseThrow().version()).isOne();
    assertThat(
            controller
                .change(world.now(), registry -> registry.registerSchema("schema", text))
                .yaml())
        .isEqualTo(text);

    register("door", DOOR);
    world.restartAll();
    world.settle();
    assertThat(world.catalog().schema("Door").orElseThrow().schema().idlePresent()).isTrue();
    assertThat(
            world.logs().of(world.topics().requests()).stream()
                .map(message -> message.value())
                .filter(OldSchemas.FORMAT::matches)
                .map(message -> OldSchemas.FORMAT.decode(message).names()))
        .hasSizeGreaterThan(1)
        .containsOnly(List.of("Sensor"));
  }

  /** The world's own ids of commands are in the fixtures already. */
  private void register(String id, String yaml) {
    world
        .logs()
        .append(
            world.topics().commands(),
            "",
            new InternalChannel(world.service()).seal(new Command.RegisterSchema(id, yaml)));
    world.settle();
  }

  @Test
  void newController_believesOnlyTheService_andOnlyUnderAnOldIssuer() throws Exception {
    SecureRandom random = new SecureRandom();
    DeploymentFolder folder = DeploymentFolder.open(fixtures.deployment());
    PrivateKeys service = PrivateKeys.fromSeed(KeyText.parse("service.key", folder.serviceKey()));
    String window = DOOR.replace("Door", "Window");

    try (LocalDeployment zeph = LocalDeployment.start(folder);
        var kafka =
            new KafkaProducer<>(
                zeph.kafka(), new ByteArraySerializer(), new ByteArraySerializer())) {
      // By its answer, the transformer has sent its own note.
      zeph.analyst().registerSchema("schema", DOOR);
      String requests = zeph.topics().requests();
      byte[] real =
          OldSchemas.FORMAT.encode(OldSchemas.signed(zeph.topics(), List.of("Door"), service));
      byte[] forged =
          OldSchemas.FORMAT.encode(
              OldSchemas.signed(zeph.topics(), List.of("Window"), PrivateKeys.generate(random)));
      for (int i = 0; i < 2_500; i++) {
        var unused =
            kafka.send(
                new ProducerRecord<>(
                    requests,
                    OldSchemas.PARTITION,
                    null,
                    i == 0 ? real : i % 500 == 0 ? forged : new byte[1]));
      }
      kafka.flush();

      assertThat(zeph.controller().registerSchema("schema", DOOR).yaml()).isEqualTo(DOOR);
      assertThat(zeph.controller().registerSchema("schema", window).yaml())
          .isEqualTo("idle: present\nintegrity: true\n" + window);

      Instant until = Instant.parse("2200-01-01T00:00:00Z");
      Issuer issuer = Issuer.create("New issuer", Instant.EPOCH, until, random);
      var config =
          zeph.controllerConfig("other")
              .issuerCertificate(Pem.encodeCertificate(issuer.certificate()))
              .serviceCertificate(
                  Pem.encodeCertificate(
                      issuer.issue(
                          Role.SERVICE, "service", service.publicKeys(), Instant.EPOCH, until)));
      try (PrivacyController other = PrivacyController.open(config.build())) {
        assertThat(other.registerSchema("schema", DOOR).yaml()).startsWith("idle: present\n");
      }
    }
  }
}
