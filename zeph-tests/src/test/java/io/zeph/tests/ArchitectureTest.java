package io.zeph.tests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Plan;
import java.io.FileDescriptor;
import java.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses ZEPH =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.zeph");

  @Test
  void server_canNameNoStreamKey() {
    noClasses()
        .that()
        .resideInAPackage("io.zeph.server..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.zeph.crypto.internal.stream..",
                    "io.zeph.crypto.internal.mask..",
                    "io.zeph.crypto.internal.engine..")
                .or(belongToAnyOf(Credentials.class, GrantKeys.class)))
        .check(ZEPH);
  }

  @Test
  void trustee_canNameNoStreamKey() {
    noClasses()
        .that()
        .resideInAPackage("..controller.internal.trustee..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.zeph.crypto.internal.stream..")
                .or(belongToAnyOf(Credentials.class, StreamState.class, OwnedStream.class)))
        .check(ZEPH);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io.zeph.producer..",
        "io.zeph.controller..",
        "io.zeph.reader..",
        "io.zeph.server.."
      })
  void role_importsNoOtherRole(String role) {
    noClasses()
        .that()
        .resideInAPackage(role)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.zeph.producer..",
                    "io.zeph.controller..",
                    "io.zeph.reader..",
                    "io.zeph.server..",
                    "io.zeph.cli..")
                .and(not(resideInAnyPackage(role))))
        .check(ZEPH);
  }

  @Test
  void transformersMachines_knowNothingOfKafkaOrTheSystemClock() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..server.internal.shard..",
            "..server.internal.storage..",
            "..server.internal.history..",
            "..server.internal.coordinator..",
            "..server.internal.manager..",
            "..server.internal.planner..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("org.apache.kafka..").or(belongToAnyOf(Clock.class)))
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(ZEPH);
  }

  /** On macOS it leaves the bytes in the drive's cache, unlike {@code FileChannel.force}. */
  @Test
  void nothing_reliesOnFileDescriptorSync() {
    noClasses().should().callMethod(FileDescriptor.class, "sync").check(ZEPH);
  }

  @Test
  void parties_hashOnlyWhatTheyReceived() {
    noClasses()
        .that()
        .resideInAnyPackage("io.zeph.party..", "io.zeph.controller..")
        .should()
        .callMethod(Plan.class, "id")
        .orShould()
        .callMethod(SetPart.Header.class, "hash")
        .check(ZEPH);
  }

  @Test
  void publicApi_showsNoInternalType() {
    assertThat(
            ZEPH.stream()
                .filter(
                    type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(
                    member ->
                        member.getAllInvolvedRawTypes().stream()
                            .anyMatch(ArchitectureTest::isInternal)))
        .isEmpty();
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().matches("io\\.zeph\\..*\\binternal\\b.*");
  }
}
