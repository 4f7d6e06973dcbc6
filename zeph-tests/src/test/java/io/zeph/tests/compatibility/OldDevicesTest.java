package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.StreamInfo;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.tests.world.ControllerNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A device on the 0.1.0 SDK reads only the first version of credentials. */
class OldDevicesTest extends OnFixtures {
  @Test
  void credentials_ofAnOldEpoch_areTheSameText() throws IOException {
    String issued = Files.readString(fixtures.credentials()).strip();
    String stream = Credentials.fromText(issued).stream();
    ControllerNode controller = resume(fixtures.lastSnapshot());

    Credentials again =
        controller.host().change(world.now(), registry -> registry.credentials(stream));

    assertThat(again.toText()).isEqualTo(issued);
  }

  @Test
  void newCredentials_haveTheFirstVersionOnlyOnRequest_alsoUnderTwoServer() throws IOException {
    ControllerNode controller = resume(fixtures.lastSnapshot());
    List<StreamInfo> streams =
        controller
            .host()
            .inspect(
                world.now(),
                reports ->
                    reports.owners().stream()
                        .flatMap(owner -> reports.streams(owner.name()).stream())
                        .toList());
    assertThat(streams).anyMatch(stream -> stream.devices().get(0).reporting() != null);

    for (StreamInfo stream : streams) {
      Credentials legacy = replace(controller, stream, DeviceOptions.DEFAULT.withLegacySdk());
      assertThat(versionOf(legacy)).isOne();
      assertThat(Credentials.fromText(legacy.toText())).isEqualTo(legacy);
      assertThat(versionOf(replace(controller, stream, null))).isEqualTo(2);
    }
  }

  private Credentials replace(ControllerNode controller, StreamInfo stream, DeviceOptions options) {
    return controller
        .host()
        .change(world.now(), registry -> registry.replaceDevice(stream.id(), null, options));
  }

  private static int versionOf(Credentials credentials) {
    String text = credentials.toText();
    return Base64.getUrlDecoder().decode(text.substring(text.indexOf(':') + 1))[1];
  }
}
