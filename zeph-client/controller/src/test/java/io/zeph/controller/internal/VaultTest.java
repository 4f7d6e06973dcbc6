package io.zeph.controller.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.controller.ControllerKeyStore;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.VaultConfig;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.LocalVault;
import io.zeph.party.internal.keys.MovingKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.keys.VaultKeyStore;
import io.zeph.shared.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The key store in a real Vault, with no more rights than the shipped policy gives. */
class VaultTest extends HostFixture {
  private static final byte[] KEY = "a key of thirty-two bytes, exact".getBytes(UTF_8);
  private static LocalVault vault;

  @BeforeAll
  static void startVault(@TempDir Path files) throws IOException {
    vault = new LocalVault(files);
  }

  @AfterAll
  static void stopVault() {
    if (vault != null) {
      vault.close();
    }
  }

  private static String newId() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  private static void assertUnavailable(ThrowingCallable call, String why) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            UnavailableException.class,
            outage -> assertThat(outage.reason().code()).isEqualTo("key_store_unavailable"))
        .hasMessageContaining(why)
        .hasMessageNotContaining("hvs.");
  }

  private void restore(Path backup) {
    zeph.close();
    zeph.directory = folder.resolve("restored");
    TestLedgers.restore(backup, zeph.directory);
    zeph.open();
  }

  @Test
  void erasure_deletesTheOwnersKey_alsoForAProcessThatHadUnwrappedIt() {
    VaultKeyStore first = vault.newStore();
    zeph.startAnew(folder.resolve("vault"), first);
    homes(2);
    String id = zeph.reports().owner("home0").orElseThrow().controllerId();
    Path backup = folder.resolve("backup");
    zeph.host.backUp(backup);
    assertThat(vault.has("transit/keys/zeph-" + id)).isTrue();

    zeph.keyStore = vault.newStore();
    zeph.restart();
    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));
    assertThat(vault.has("transit/keys/zeph-" + id)).isFalse();

    zeph.keyStore = first;
    zeph.journal = new MemoryJournal();
    restore(backup);
    assertThat(zeph.reports().owners()).extracting(OwnerInfo::name).containsExactly("home1");
  }

  @Test
  void sealed_releasesNothing_andLosesNothing() {
    zeph.startAnew(folder.resolve("vault"), vault.newStore());
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);

    vault.seal();
    try {
      assertUnavailable(() -> server.fix(FIRST, 0, 1, 2), "is sealed");
      assertUnavailable(() -> server.fix(FIRST, 0, 1, 2), "is sealed");
      assertUnavailable(zeph.keyStore::check, "is sealed");
      assertUnavailable(zeph::restart, "is sealed");
    } finally {
      vault.unseal();
    }

    zeph.open();
    assertThat(zeph.host.suspension()).isEmpty();
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @Test
  void keyThatVaultLacks_isNotTakenForDestroyed() {
    String id = newId();
    String token = vault.newToken("1h");
    byte[] wrapped = vault.newStore().wrap(id, KEY);
    VaultKeyStore other = vault.newStore();

    assertThatThrownBy(() -> other.unwrap(newId(), wrapped)).hasMessageContaining("does not open");
    assertThatThrownBy(() -> other.unwrap(id, KEY)).hasMessageContaining("another key store");
    assertUnavailable(
        () -> new VaultKeyStore(vault.settings(() -> token, "other", "secret")).unwrap(id, wrapped),
        "denies POST other/decrypt/zeph-*");
    assertThat(other.unwrap(id, wrapped)).contains(KEY);
    other.destroy(id);
    other.destroy(id);
    assertThat(other.unwrap(id, wrapped)).isEmpty();
  }

  @Test
  void prefetchedKeys_needNoRequest_untilTheyLeaveTheLedger() {
    Map<String, Secret> keys = new HashMap<>();
    for (int i = 0; i < 40; i++) {
      keys.put(newId(), Secret.random(32, zeph.random));
    }
    Map<String, byte[]> wrapped = vault.newStore().wrapAll(keys);
    String[] token = {vault.newToken("1h")};
    VaultKeyStore standby = new VaultKeyStore(vault.settings(() -> token[0], "transit", "secret"));

    standby.prefetch(() -> wrapped);
    token[0] = "hvs.wrong";

    keys.forEach(
        (id, key) -> assertThat(standby.unwrap(id, wrapped.get(id))).contains(key.expose()));
    standby.prefetch(Map::of);
    assertUnavailable(() -> standby.prefetch(() -> wrapped), "the token is wrong");
  }

  @Test
  void witness_movesForOneOfTwoProcesses() {
    PartyKeyStore.Witness one = vault.newStore().witness().orElseThrow();
    PartyKeyStore.Witness two = vault.newStore().witness().orElseThrow();
    String ledger = newId();
    byte[] first = {1};
    byte[] second = {2};

    assertThat(two.read(ledger)).isEmpty();
    assertThat(one.compareAndSet(ledger, null, first)).isTrue();
    assertThat(two.compareAndSet(ledger, null, second)).isFalse();
    assertThat(two.compareAndSet(ledger, first, second)).isTrue();
    assertThat(one.compareAndSet(ledger, first, new byte[] {3})).isFalse();
    assertThat(one.read(ledger)).contains(second);
  }

  @Test
  void keyFile_movesIntoVault_withItsWitness() throws IOException {
    Path file = folder.resolve("ledger.key");
    zeph.startAnew(folder.resolve("moving"), new FileKeyStore(file));
    Server server = zeph.plan(homes(3)).publish();
    zeph.keyStore = vault.newStore();
    assertThatThrownBy(zeph::restart).hasMessageContaining("another key store has wrapped");

    zeph.keyStore = new MovingKeyStore(new FileKeyStore(file), vault.newStore());
    zeph.open();
    Files.delete(file);
    zeph.keyStore = vault.newStore();
    zeph.restart();

    Path backup = folder.resolve("backup");
    zeph.host.backUp(backup);
    assertThat(server.result(FIRST)).containsExactly(3, 33);
    restore(backup);
    assertThat(zeph.host.suspension()).isEmpty();
    assertThat(zeph.reports().releases("home0")).hasSize(1);
  }

  @Test
  void token_isRenewed_andANewOneInTheFileIsUsed() throws IOException {
    Path file = folder.resolve("token");
    ControllerKeyStore store =
        ControllerKeyStore.vault(
            VaultConfig.builder(vault.url + "/")
                .caCertificate(Files.readString(vault.caCertificate))
                .tokenFile(file)
                .build());
    ControllerKeyStore.Witness witness = store.witness().orElseThrow();
    assertUnavailable(() -> witness.read(newId()), "needs a token");
    String brief = vault.newToken("3s");
    Files.writeString(file, "\uFEFF" + brief + "\r\n");

    await().during(Duration.ofMillis(3500)).until(() -> witness.read(newId()).isEmpty());

    vault.post("auth/token/revoke", Map.of("token", brief));
    assertUnavailable(() -> witness.read(newId()), "has expired");
    Files.writeString(file, vault.newToken("1h"));
    assertThat(witness.read(newId())).isEmpty();
  }

  @Test
  void keys_goOnlyToATrustedVault() {
    ControllerKeyStore untrusting =
        ControllerKeyStore.vault(
            VaultConfig.builder(vault.url).token(vault.newToken("1h")).build());

    assertUnavailable(() -> untrusting.wrap(newId(), KEY), "cannot be reached");
    assertThatThrownBy(() -> VaultConfig.builder("http://vault.example.org").token("t").build())
        .hasMessageContaining("in the clear");
  }
}
