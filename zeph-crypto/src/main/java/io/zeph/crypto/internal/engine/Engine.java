package io.zeph.crypto.internal.engine;

import java.lang.System.Logger.Level;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses between the Rust library and pure Java, which give the same bytes. */
public final class Engine {
  private static final Engine PURE_JAVA = java("as requested");

  private static volatile @Nullable Engine current;

  private final Backend backend;
  private final String description;

  private Engine(Backend backend, String description) {
    this.backend = backend;
    this.description = description;
  }

  /**
   * Rust if its library loads, else pure Java with one warning. The system property {@code
   * zeph.crypto} or the variable {@code ZEPH_CRYPTO} forces {@code java} or {@code native}.
   *
   * @throws IllegalStateException if the forced engine is unknown or does not load
   */
  public static Engine current() {
    Engine engine = current;
    return engine != null ? engine : chooseOnce();
  }

  public static Engine pureJava() {
    return PURE_JAVA;
  }

  /** The Rust engine, or an {@link IllegalStateException} that says why it does not load. */
  public static Engine rust() {
    NativeBackend backend = NativeBackend.load();
    return new Engine(backend, "Rust (" + backend.aesImplementation() + ")");
  }

  /** For people, such as "Rust (VAES)". Pure Java says why it is in use. */
  public String description() {
    return description;
  }

  /** The unchecked primitives, for the classes of this module. */
  public Backend backend() {
    return backend;
  }

  @Override
  public String toString() {
    return description;
  }

  private static synchronized Engine chooseOnce() {
    Engine engine = current;
    if (engine == null) {
      String setting = System.getProperty("zeph.crypto", System.getenv("ZEPH_CRYPTO"));
      engine = choose(setting == null ? "" : setting, Engine::rust);
      current = engine;
    }
    return engine;
  }

  static Engine choose(String setting, Supplier<Engine> rust) {
    return switch (setting.strip().toLowerCase(Locale.ROOT)) {
      case "java" -> PURE_JAVA;
      case "native" -> rust.get();
      case "" -> rustOrFallback(rust);
      default ->
          throw new IllegalStateException(
              "zeph.crypto or ZEPH_CRYPTO is '" + setting + "', but must be java or native");
    };
  }

  private static Engine rustOrFallback(Supplier<Engine> rust) {
    try {
      return rust.get();
    } catch (IllegalStateException e) {
      Engine fallback = java(String.valueOf(e.getMessage()));
      System.getLogger(Engine.class.getName())
          .log(Level.WARNING, "Zeph's cryptography runs more slowly, in " + fallback);
      return fallback;
    }
  }

  private static Engine java(String reason) {
    return new Engine(new JavaBackend(), "pure Java (" + reason + ")");
  }
}
