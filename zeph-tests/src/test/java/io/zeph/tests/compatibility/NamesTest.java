package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.server.internal.kafka.Wiring;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.RecipientText;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Names by which stored things are found. Under another, a release would start empty. */
class NamesTest {
  @Test
  void storesAndTheirApplication_keepTheirNames() {
    assertThat(ServerClients.applicationId("zeph")).isEqualTo("zeph.transformer");
    assertThat(Wiring.inputsByStore(new Topics("zeph")))
        .isEqualTo(
            Map.of(
                "zeph-records",
                "zeph.records",
                "zeph-shard",
                "zeph.records",
                "zeph-coordinator",
                "zeph.replies",
                "zeph-manager",
                "zeph.commands"));
  }

  @Test
  void publicKeys_keepTheirSpellings() {
    PublicKeys keys =
        ReaderText.parseKey(
            "zeph-reader-v1:295ad32aceea16ddd49cf23e077b5c5588118963a0d0bd3e6d9dae676ced2bdde70511ce7c1b13d99a4dc340f3fd8785aed0d8ee4986006ff57949affb8be8116fe9fe04");

    assertThat(ReaderText.formatKey(keys))
        .isEqualTo(
            "zeph-reader-v1:295ad32aceea16ddd49cf23e077b5c5588118963a0d0bd3e6d9dae676ced2bdde70511ce7c1b13d99a4dc340f3fd8785aed0d8ee4986006ff57949affb8be8116fe9fe04");
    assertThat(RecipientText.format(keys))
        .isEqualTo(
            "zeph-recipient-v1:KVrTKs7qFt3UnPI-B3tcVYgRiWOg0L0-bZ2uZ2ztK93nBRHOfBsT2ZpNw0Dz_YeFrtDY7kmGAG_1eUmv-4voEW_p_gQ1");
  }
}
