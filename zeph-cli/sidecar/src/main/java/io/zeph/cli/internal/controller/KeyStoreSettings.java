package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.controller.ControllerKeyStore;
import io.zeph.controller.VaultConfig;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The keys that choose a controller's or trustee's key store. */
final class KeyStoreSettings {
  static final Setting<Path> FILE = Setting.path("keyStore.file");
  private static final Setting<String> CLASS = Setting.text("keyStore.class");
  private static final Setting<VaultConfig.Builder> URL =
      Setting.text("keyStore.vault.url").map(VaultConfig::builder);
  private static final Setting<String> TOKEN = Setting.text("keyStore.vault.token");
  private static final Setting<Path> TOKEN_FILE = Setting.path("keyStore.vault.tokenFile");
  private static final Setting<Path> CA = Setting.path("keyStore.vault.caCertificate");
  private static final Setting<String> NAMESPACE = Setting.text("keyStore.vault.namespace");
  private static final Setting<String> TRANSIT = Setting.text("keyStore.vault.transitMount");
  private static final Setting<String> KV = Setting.text("keyStore.vault.kvMount");
  private static final Setting<String> PREFIX = Setting.text("keyStore.vault.prefix");
  private static final Setting<Boolean> PLAINTEXT = Setting.flag("keyStore.vault.allowPlaintext");

  private static final List<Setting<?>> VAULT_KEYS =
      List.of(URL, TOKEN, TOKEN_FILE, CA, NAMESPACE, TRANSIT, KV, PREFIX, PLAINTEXT);
  static final List<Setting<?>> KEYS =
      Stream.concat(Stream.of(FILE, CLASS), VAULT_KEYS.stream()).toList();

  private KeyStoreSettings() {}

  /** There is no default: a key that lies beside the ledger would be copied along with it. */
  static ControllerKeyStore keyStore(Settings settings) {
    if (settings.find(FILE).isPresent() && settings.find(CLASS).isPresent()) {
      throw settings.error("set keyStore.file or keyStore.class, not both");
    }
    Optional<ControllerKeyStore> other =
        settings
            .find(CLASS)
            .map(name -> instantiate(settings, name))
            .or(() -> settings.find(FILE).map(ControllerKeyStore::keyFile));
    return VAULT_KEYS.stream().anyMatch(key -> settings.find(key).isPresent())
        ? vault(settings, other)
        : other.orElseGet(() -> ControllerKeyStore.keyFile(settings.get(FILE)));
  }

  private static ControllerKeyStore vault(Settings settings, Optional<ControllerKeyStore> former) {
    VaultConfig.Builder builder = settings.get(URL);
    if (settings.find(TOKEN).isPresent() == settings.find(TOKEN_FILE).isPresent()) {
      throw settings.error("set either keyStore.vault.token or keyStore.vault.tokenFile");
    }
    settings.find(TOKEN).ifPresent(builder::token);
    settings.find(TOKEN_FILE).ifPresent(builder::tokenFile);
    settings.find(PLAINTEXT).ifPresent(builder::allowPlaintext);
    settings.find(CA.map(TextFiles::read).map(builder::caCertificate));
    settings.find(NAMESPACE.map(builder::namespace));
    settings.find(TRANSIT.map(builder::transitMount));
    settings.find(KV.map(builder::kvMount));
    settings.find(PREFIX.map(builder::prefix));
    former.ifPresent(builder::formerKeyStore);
    return ControllerKeyStore.vault(builder.build());
  }

  private static ControllerKeyStore instantiate(Settings settings, String name) {
    try {
      return Class.forName(name)
          .asSubclass(ControllerKeyStore.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw settings.error(
          "keyStore.class must be a ControllerKeyStore in lib/, with a public constructor that"
              + " takes nothing: "
              + Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
