package io.zeph.crypto.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

class EngineTest {
  private static Engine missing() {
    throw new IllegalStateException("the jar has no native library for plan9-mips");
  }

  @Test
  @DisabledIfSystemProperty(named = "native.skip", matches = "true")
  void choose_noSetting_isRust() {
    Engine engine = Engine.choose("", Engine::rust);
    assertThat(engine.description())
        .matches("Rust \\((VAES(-512)?|AES-NI|ARM AES|software AES)\\)");
  }

  @Test
  void choose_noLibrary_fallsBackAndSaysWhy() {
    Engine engine = Engine.choose("", EngineTest::missing);
    assertThat(engine.description()).startsWith("pure Java").contains("plan9-mips");
  }

  @Test
  void choose_nativeForcedButMissing_throws() {
    assertThatThrownBy(() -> Engine.choose("native", EngineTest::missing))
        .hasMessageContaining("plan9-mips");
  }

  @Test
  void choose_javaForced_loadsNothing() {
    assertThat(Engine.choose(" Java ", EngineTest::missing)).isSameAs(Engine.pureJava());
  }

  @Test
  void choose_unknownSetting_throws() {
    assertThatThrownBy(() -> Engine.choose("fast", EngineTest::missing))
        .hasMessageContaining("must be java or native");
  }
}
