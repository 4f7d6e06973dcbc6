package io.zeph.shared.internal.message;

import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessagesTest {
  @Test
  void credentials_surviveTextAndNeverPrintTheSecret() {
    Credentials credentials =
        new Credentials(
            "zeph", "s", 0, 0, Secret.of(new byte[32]), "name: S", List.of(), false, null, true);
    String text = credentials.toText();
    assertThat(Credentials.fromText(text + "\r\n")).isEqualTo(credentials);
    assertThat(credentials.toString()).contains("redacted");
    for (String damaged : List.of(text.substring(1), text + "!", text.substring(0, 41))) {
      assertInvalid(() -> Credentials.fromText(damaged)).hasMessageNotContaining("AAAA");
    }
  }

  @Test
  void rawEvents_takeTheSameRoomWithOrWithoutAValue() {
    ByteBuffer payload = ByteBuffer.allocate(2 * RawEvents.EVENT_BYTES);
    RawEvents.append(payload, 1, true, -7);
    RawEvents.append(payload, 2, false, 99);
    assertThat(RawEvents.parse(payload.array()))
        .containsExactly(new RawEvents.Event(1, -7L), new RawEvents.Event(2, null));
    assertThat(payload.array()).doesNotContain(99);
    assertThatThrownBy(() -> RawEvents.parse(new byte[3])).isInstanceOf(MalformedException.class);
  }

  @Test
  void setHash_bindsPlanWindowAndSet() {
    Bytes a = Bytes.utf8("a");
    Bytes b = Bytes.utf8("b");
    assertThat(
            List.of(
                new Broadcast.Members(a, new Window(0, 1), a, List.of()),
                new Broadcast.Members(b, new Window(0, 1), a, List.of()),
                new Broadcast.Members(a, new Window(0, 2), a, List.of()),
                new Broadcast.Members(a, new Window(0, 1), b, List.of())))
        .map(Broadcast.Members::setHash)
        .doesNotHaveDuplicates();
  }

  @Test
  void names_outsideTheRules_areRefused() {
    assertThat(List.of("", "a\nb", "x".repeat(65), "\uD800")).noneMatch(Names::isValid);
    assertThat(Names.isValid("Zürich 😀")).isTrue();
    assertInvalid(() -> new Topics("a.b"));
  }
}
