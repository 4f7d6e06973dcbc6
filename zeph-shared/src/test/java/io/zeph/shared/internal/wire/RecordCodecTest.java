package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
  record Empty() {}

  record Mixed(
      int small, long large, boolean flag, String text, @Nullable Empty empty, List<Long> numbers) {
    Mixed {
      if (small < 0) {
        throw new IllegalArgumentException("negative");
      }
    }
  }

  @Test
  void aRecordThatIsUsedOften_hasTheSameBytesAndTheSameChecks() {
    Format<Mixed> format = Format.of(FormatId.FILTER, Mixed.class);
    Mixed value = new Mixed(3, -1L << 40, true, "text", new Empty(), List.of(7L));
    byte[] bytes = format.encode(value);
    byte[] negative = bytes.clone();
    negative[2] = 1;

    for (int use = 0; use < RecordCodec.USES_BEFORE_HANDLES; use++) {
      assertThat(format.encode(format.decode(bytes))).isEqualTo(bytes);
    }

    assertThat(format.decode(bytes)).isEqualTo(value);
    assertThatThrownBy(() -> format.decode(negative))
        .isInstanceOf(MalformedException.class)
        .hasMessageContaining("invalid Mixed");
    assertThatThrownBy(() -> format.decode(Arrays.copyOf(bytes, 5)))
        .isInstanceOf(MalformedException.class)
        .hasMessageContaining("cut short");
  }
}
