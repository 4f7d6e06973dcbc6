package io.zeph.cli.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionsTest {
  private static final Duration LIFE = Duration.ofHours(12);
  private static final TokenFile.Id ANN = TokenFile.Id.of("ann");
  private static final TokenFile.Id BOB = TokenFile.Id.of("bob");

  @TempDir Path folder;
  private final Supplier<Secret> key = SignInSettings.passingKey();
  private Instant now = Instant.now();

  @Test
  void session_holdsOnEveryInstanceWithTheKey_untilItsLifeEnds() {
    String cookie = instance(key, "one").start(ANN);

    assertThat(instance(SignInSettings.passingKey(), "one").find(cookie)).isEmpty();
    now = now.plus(LIFE).minusMillis(1);
    assertThat(instance(key, "two").find(cookie).orElseThrow().token()).isEqualTo(ANN);
    now = now.plusMillis(1);
    assertThat(instance().find(cookie)).isEmpty();
  }

  @Test
  void session_alteredOrMadeOfALink_isNone() {
    String cookie = instance().start(ANN);
    String altered = (cookie.charAt(0) == 'A' ? "B" : "A") + cookie.substring(1);
    String link = instance().createCode(ANN).substring(Sessions.CODE_PREFIX.length());

    assertThat(List.of("", "?", "AAAA", altered, link))
        .allMatch(text -> instance().find(text).isEmpty());
    assertThat(instance().redeemCode(Sessions.CODE_PREFIX + cookie)).isEmpty();
  }

  @Test
  void signOuts_pastTheLimit_stayEndedAndSpareNewerSessionsAndOtherHolders() {
    Sessions sessions = instance();
    String others = sessions.start(BOB);
    List<String> ended = later(() -> sessions.start(ANN), SessionFolder.MAX_PER_HOLDER + 2);
    String newest = later(() -> sessions.start(ANN), 1).get(0);

    ended.forEach(sessions::end);

    assertThat(ended).allMatch(cookie -> instance().find(cookie).isEmpty());
    assertThat(List.of(others, newest)).allMatch(cookie -> instance().find(cookie).isPresent());
  }

  @Test
  void endAllOf_endsOnlyThatOwnersEarlierSessions() {
    String before = instance().start(owner("ann"));
    String others = instance().start(owner("bob"));

    instance().endAllOf("ann");

    assertThat(instance().find(before)).isEmpty();
    assertThat(instance().find(others)).isPresent();
    assertThat(instance().find(later(() -> instance().start(owner("ann")), 1).get(0))).isPresent();
  }

  @Test
  void link_worksOnceAmongAllInstances_andForADay() {
    String code = instance().createCode(ANN);
    String late = instance().createCode(ANN);

    assertThat(instance(key, "elsewhere").redeemCode(code)).isEmpty();
    assertThat(instance().redeemCode(code)).contains(ANN);
    assertThat(instance().redeemCode(code)).isEmpty();
    now = now.plus(Sessions.CODE_LIFE);
    assertThat(instance().redeemCode(late)).isEmpty();
  }

  @Test
  void links_pastTheLimit_replaceOnlyThatTokensOldest() {
    String others = instance().createCode(BOB);
    List<String> codes = later(() -> instance().createCode(ANN), SessionFolder.MAX_PER_HOLDER + 1);

    assertThat(instance().redeemCode(codes.get(0))).isEmpty();
    assertThat(instance().redeemCode(codes.get(1))).contains(ANN);
    assertThat(instance().redeemCode(others)).contains(BOB);
  }

  @Test
  void folder_damagedFileAdmitsNobody_andOldFilesGo() throws IOException {
    String cookie = instance().start(ANN);
    instance().end(cookie);
    Path file;
    try (Stream<Path> files = Files.list(folder.resolve("shared"))) {
      file = files.filter(each -> each.toString().endsWith(".session")).findAny().orElseThrow();
    }
    Files.writeString(file, "{}");

    assertThatThrownBy(() -> instance().find(cookie)).hasMessageContaining("cannot check");
    now = now.plus(Duration.ofDays(2));
    instance().createCode(BOB);
    assertThat(file).doesNotExist();
  }

  private List<String> later(Supplier<String> step, int times) {
    return Stream.generate(
            () -> {
              now = now.plusMillis(1);
              return step.get();
            })
        .limit(times)
        .toList();
  }

  private static Sessions.Person owner(String name) {
    return new Sessions.Person(new Caller(name, Set.of(), name), name, "client");
  }

  private Sessions instance() {
    return instance(key, "shared");
  }

  private Sessions instance(Supplier<Secret> key, String place) {
    SignInSettings settings = new SignInSettings(key, folder.resolve(place), LIFE, null);
    return new Sessions(new Sealer(key, () -> now), settings, () -> now);
  }
}
