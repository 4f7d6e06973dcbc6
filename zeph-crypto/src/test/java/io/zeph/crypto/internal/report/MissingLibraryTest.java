package io.zeph.crypto.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class MissingLibraryTest {
  @Test
  void reports_jarWithoutTheLibrary_saysWhatIsMissing() throws Exception {
    URL[] classes = {Reports.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader withoutResources =
        new URLClassLoader(classes, ClassLoader.getPlatformClassLoader()) {
          @Override
          public @Nullable URL findResource(String name) {
            return null;
          }
        }) {
      Class<?> reports = withoutResources.loadClass(Reports.class.getName());

      assertThat(reports.getMethod("isAvailable").invoke(null)).isEqualTo(false);
      assertThatThrownBy(() -> reports.getMethod("addPoints", List.class).invoke(null, List.of()))
          .cause()
          .isInstanceOf(IllegalStateException.class)
          .hasMessageStartingWith("the two-server protocol needs the native library, but the jar");
    }
  }
}
