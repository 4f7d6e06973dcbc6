package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.keys.PartyKeyStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a start believes of the ledger's owners, and what it checks again. */
class StoredOwnersTest extends HostFixture {
  @Test
  void certificate_underAnotherIssuer_isNotValidAtAnyStart() {
    homes(1);
    Issuer first = zeph.issuer;
    zeph.restart();
    assertThat(isCertified("home0")).isTrue();

    zeph.issuer = Issuer.create("issuer", Deployment.at(-Deployment.DAY), NEXT_YEAR, zeph.random);
    for (int start = 0; start < 2; start++) {
      zeph.restart();
      assertThat(isCertified("home0")).isFalse();
    }

    String request =
        zeph.host.change(zeph.now, registry -> registry.createOwners(List.of("late"))).get("late");
    Bytes certificate = zeph.issuer.issue(request, Role.OWNER, Deployment.at(0), NEXT_YEAR);
    zeph.host.apply(
        zeph.now, registry -> registry.installCertificates(Map.of("late", certificate)));
    zeph.issuer = first;
    zeph.restart();
    assertThat(isCertified("home0")).isTrue();
    assertThat(isCertified("late")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seed_thatIsNotTheOwners_stopsTheStart(boolean hasStream) {
    if (hasStream) {
      homes(1);
    } else {
      zeph.host.apply(zeph.now, registry -> registry.createOwners(List.of("home0")));
    }
    String id = zeph.reports().owner("home0").orElseThrow().controllerId();
    PartyKeyStore honest = zeph.keyStore;
    zeph.keyStore =
        new PartyKeyStore() {
          @Override
          public byte[] wrap(String keyId, byte[] key) {
            return honest.wrap(keyId, key);
          }

          @Override
          public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
            return keyId.equals(id) ? Optional.of(new byte[32]) : honest.unwrap(keyId, wrapped);
          }
        };

    assertThatThrownBy(zeph::restart).hasMessageContaining("lacks the key of 'home0'");
  }

  private boolean isCertified(String owner) {
    return zeph.reports().owner(owner).orElseThrow().certified();
  }
}
