package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.LogAndFailExceptionHandler;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the libraries demand of Kafka's properties and jars, before they reach for a broker. */
class ClientSettingsTest {
  private static final String ERRORS = "org.apache.kafka.streams.errors.";

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource({
    "acks,0",
    "producer.acks,1",
    "enable.idempotence,false",
    "isolation.level,read_uncommitted",
    "consumer.isolation.level,read_uncommitted",
    "main.consumer.isolation.level,read_uncommitted",
    "restore.consumer.isolation.level,read_uncommitted",
    "main.consumer.allow.auto.create.topics,true",
    "producer.partitioner.class,org.apache.kafka.clients.producer.RoundRobinPartitioner",
    "processing.guarantee,at_least_once",
    "deserialization.exception.handler," + ERRORS + "LogAndContinueExceptionHandler",
    "default.deserialization.exception.handler," + ERRORS + "LogAndContinueExceptionHandler",
    "processing.exception.handler," + ERRORS + "LogAndContinueProcessingExceptionHandler",
    "default.production.exception.handler,com.example.Skip",
    "errors.dead.letter.queue.topic.name,letters"
  })
  void unsafeProperty_isRefusedByEveryRole(String key, String value) {
    Site site = new Site(scratch.resolve("site"), "127.0.0.1:1");
    site.kafka.put(key, value);

    for (ThrowingCallable role :
        List.<ThrowingCallable>of(
            site.config()::build,
            site.controllerConfig()::build,
            () -> HistoryTransport.kafka("zeph", site.kafka))) {
      assertThatThrownBy(role)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageStartingWith("the Kafka property " + key);
    }
  }

  @Test
  void safeValues_areTakenInAnySpelling() {
    Site site = new Site(scratch.resolve("site"), "127.0.0.1:1");
    site.kafka.put("acks", -1);
    site.kafka.put("enable.idempotence", true);
    site.kafka.put("isolation.level", "READ_COMMITTED");
    site.kafka.put("deserialization.exception.handler", LogAndFailExceptionHandler.class);

    assertThat(site.config().build()).isNotNull();
  }

  @Test
  @EnabledIfSystemProperty(named = OldKafka.PROPERTY, matches = ".+")
  void clientLibraries_callOnlyWhatOldKafkaHas() throws IOException {
    List<JavaCodeUnitAccess<?>> calls =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages(
                    "io.zeph.shared",
                    "io.zeph.producer",
                    "io.zeph.party",
                    "io.zeph.controller",
                    "io.zeph.reader")
                .stream()
                .<JavaCodeUnitAccess<?>>flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                .filter(call -> call.getTargetOwner().getName().startsWith("org.apache.kafka."))
                .toList();
    URL[] jars = {
      OldKafka.jar("kafka-clients").toUri().toURL(),
      org.slf4j.Logger.class.getProtectionDomain().getCodeSource().getLocation()
    };

    try (URLClassLoader old = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
      assertThat(calls).isNotEmpty().filteredOn(call -> !exists(call, old)).isEmpty();
    }
  }

  private static boolean exists(JavaCodeUnitAccess<?> call, ClassLoader loader) {
    List<String> parameters =
        call.getTarget().getRawParameterTypes().stream().map(JavaClass::getName).toList();
    try {
      Class<?> owner = Class.forName(call.getTargetOwner().getName(), false, loader);
      Stream<Executable> candidates =
          call.getName().equals("<init>")
              ? Stream.of(owner.getConstructors())
              : Stream.<Executable>of(owner.getMethods())
                  .filter(method -> method.getName().equals(call.getName()));
      return candidates.anyMatch(
          each ->
              Stream.of(each.getParameterTypes()).map(Class::getName).toList().equals(parameters));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
