package io.zeph.tests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Plan;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses ZEPH =
      new ClassFileImporter()
          .withImportOption(ArchitectureTest::isMainClass)
          .importPackages("io.zeph");

  /** By module, the internal packages that other modules may use. */
  private static final Map<String, List<String>> SHARED_INTERNALS =
      Map.of(
          "crypto", List.of("internal.."),
          "shared", List.of("internal.."),
          "query",
              List.of(
                  "internal.sql",
                  "internal.expression",
                  "internal.result",
                  "internal.sealed",
                  "internal.derived"),
          "party", List.of("internal.."),
          "controller", List.of(),
          "producer", List.of("internal.chain", "internal.kafka", "internal.session"),
          "reader", List.of("internal", "internal.query"),
          "server",
              List.of(
                  "internal.kafka", "internal.message", "internal.planner", "internal.runtime"));

  /**
   * A library's public package holds both its entry points, which call its internal packages, and
   * the types that those return. So a library's internal packages are free to name their own public
   * one.
   */
  @Test
  void packages_formNoCycle() {
    slices()
        .matching("io.zeph.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            resideInAnyPackage("io.zeph.producer.internal.."),
            resideInAnyPackage("io.zeph.producer"))
        .ignoreDependency(
            resideInAnyPackage("io.zeph.controller.internal.."),
            resideInAnyPackage("io.zeph.controller"))
        .ignoreDependency(
            resideInAnyPackage("io.zeph.reader.internal.."), resideInAnyPackage("io.zeph.reader"))
        .check(ZEPH);
  }

  @ParameterizedTest
  @CsvSource({
    "shared, wire < schema < policy < roster < plan < message < proved",
    "server, runtime < storage < history < shard < protocol < kafka",
    "server, runtime < derived < coordinator < protocol",
    "server, catalog < planner < manager < protocol",
    "controller, budget < audit < owner < plan < token < protocol"
  })
  void layer_usesNoneAboveIt(String module, String order) {
    String[] layers =
        Arrays.stream(order.split(" < "))
            .map(layer -> "io.zeph." + module + ".internal." + layer + "..")
            .toArray(String[]::new);
    for (int i = 0; i + 1 < layers.length; i++) {
      noClasses()
          .that()
          .resideInAPackage(layers[i])
          .should()
          .dependOnClassesThat(resideInAnyPackage(Arrays.copyOfRange(layers, i + 1, layers.length)))
          .check(ZEPH);
    }
  }

  @Test
  void modules_shareOnlyTheListedInternals() {
    SHARED_INTERNALS.forEach(
        (module, shared) -> {
          String root = "io.zeph." + module + ".";
          String[] allowed = shared.stream().map(root::concat).toArray(String[]::new);
          noClasses()
              .that()
              .resideOutsideOfPackage(root + ".")
              .should()
              .dependOnClassesThat(
                  resideInAnyPackage(root + "internal..").and(not(resideInAnyPackage(allowed))))
              .check(ZEPH);
        });
  }

  @Test
  void party_isUsedOnlyByTheControllerModule() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.zeph.party..", "io.zeph.controller..")
        .should()
        .dependOnClassesThat(resideInAnyPackage("io.zeph.party.."))
        .check(ZEPH);
  }

  @Test
  void trustee_seesPartyButNotTheController() {
    String trustee = "io.zeph.controller.internal.trustee..";
    noClasses()
        .that()
        .resideInAPackage(trustee)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.zeph.controller..").and(not(resideInAnyPackage(trustee))))
        .check(ZEPH);
  }

  @ParameterizedTest
  @CsvSource({
    "server.internal.protocol, pairwise trustees twoserver proved,"
        + " server.internal.protocol.Protocols",
    "controller.internal.protocol, pairwise trustees twoserver proved,"
        + " controller.internal.ControllerState",
    "controller.internal.trustee, masks light, controller.internal.trustee.TrusteeState"
  })
  void protocolsPackage_isNamedOnlyByItsRolesSwitch(
      String parent, String protocols, String chooser) {
    for (String protocol : protocols.split(" ", -1)) {
      String home = "io.zeph." + parent + "." + protocol;
      noClasses()
          .that()
          .resideOutsideOfPackage(home)
          .and()
          .doNotHaveFullyQualifiedName("io.zeph." + chooser)
          .should()
          .dependOnClassesThat(resideInAnyPackage(home))
          .check(ZEPH);
    }
  }

  /** A switch expression stops compiling when a protocol is added. A comparison would not. */
  @Test
  void protocol_isComparedOnlyInItsOwnPackages() throws IOException {
    Pattern comparison =
        Pattern.compile(
            "[=!]=\\s*Protocol\\.[A-Z]|Protocol\\.[A-Z_]+(\\s*[=!]=|\\.equals)|equals\\(Protocol\\.[A-Z]");
    Pattern own = Pattern.compile("\\.(pairwise|trustees|twoserver|shared\\.internal\\.report)\\.");
    for (Map.Entry<String, Path> source : MainSources.ALL.entrySet()) {
      if (!own.matcher(source.getKey()).find()) {
        assertThat(comparison.matcher(Files.readString(source.getValue())).find())
            .as(
                "%s compares a protocol; use a switch expression or the role's strategy",
                source.getKey())
            .isFalse();
      }
    }
  }

  @Test
  void eachPackage_namesItsPageOfTheManual() throws IOException {
    Pattern page = Pattern.compile("docs/[\\w-]+\\.md");
    for (String name : ZEPH.stream().map(JavaClass::getPackageName).distinct().toList()) {
      Path info = MainSources.ALL.get(name + ".package-info");
      assertThat(info).as("the package-info.java of %s", name).isNotNull();
      assertThat(page.matcher(Files.readString(info)).results().map(MatchResult::group))
          .as("the pages that %s names", name)
          .isNotEmpty()
          .allMatch(each -> Files.exists(Path.of("..", each)));
    }
  }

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
            "..server.internal.protocol..",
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

  /** The class path also has other modules' test jars. */
  private static boolean isMainClass(Location location) {
    String path = location.asURI().toString();
    String name = path.substring(path.lastIndexOf("io/zeph/")).split("[$.]", 2)[0];
    return MainSources.ALL.containsKey(name.replace('/', '.'));
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().matches("io\\.zeph\\..*\\binternal\\b.*");
  }
}
