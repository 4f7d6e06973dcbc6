package io.zeph.cli.internal.daemon;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Hands every test the same {@link Trial}, and stops it after the last. */
final class SharedTrial implements ParameterResolver {
  private record Running(Trial trial) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      trial.close();
      Utils.delete(trial.file("").toFile());
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Trial.class;
  }

  @Override
  public Trial resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(Running.class, type -> start(), Running.class)
        .trial();
  }

  private static Running start() {
    try {
      Trial trial = new Trial(Files.createTempDirectory("zeph-trial"));
      trial.start();
      return new Running(trial);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
