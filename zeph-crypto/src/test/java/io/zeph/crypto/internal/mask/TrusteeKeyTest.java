package io.zeph.crypto.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PublicKeys;
import org.junit.jupiter.api.Test;

class TrusteeKeyTest {
  private final TrusteeKey key =
      new TrusteeKey(
          Secret.of(filled(1).toArray()),
          filled(2),
          new PublicKeys(filled(3), filled(4)),
          new PublicKeys(filled(5), filled(6)));

  @Test
  void tagAndMask_equalTheVector() {
    long[] values = new long[3];

    key.addMask(filled(7), values);

    assertThat(key.tag(filled(7)).hex()).isEqualTo("89c7cbb94818d029b5d14809fbfc674d");
    assertThat(values)
        .containsExactly(-8719741280215360583L, -4738789513929982067L, 4091283857287449560L);
    key.subtractMask(filled(7), values);
    assertThat(values).containsOnly(0);
  }

  @Test
  void verify_otherDescriptorOrShortTag_isFalse() {
    Bytes tag = key.tag(filled(7));

    assertThat(key.verify(filled(7), tag)).isTrue();
    assertThat(key.verify(filled(8), tag)).isFalse();
    assertThat(key.verify(filled(7), tag.prefix(15))).isFalse();
  }

  @Test
  void tag_hashOfAnotherLength_throws() {
    assertThatThrownBy(() -> key.tag(filled(7).prefix(16)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static Bytes filled(int value) {
    return Bytes.fromHex("%02x".formatted(value).repeat(32));
  }
}
