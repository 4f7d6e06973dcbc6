package io.zeph.tests.protocol;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A time zone whose law a test changes, for the server and for the other parties separately. */
final class MovingZone extends ZoneRulesProvider {
  static final String ID = "Test/Moving";

  private static final MovingZone ZONE = new MovingZone();

  static {
    registerProvider(ZONE);
  }

  private volatile ZoneRules ofServer = ZoneOffset.UTC.getRules();
  private volatile ZoneRules ofParties = ofServer;

  private MovingZone() {}

  /** The zone as all know it at first: UTC. */
  static MovingZone reset() {
    ZONE.ofServer = ZoneOffset.UTC.getRules();
    ZONE.ofParties = ZONE.ofServer;
    return ZONE;
  }

  /** The clocks move by some hours at an instant, for good. */
  static ZoneRules law(Instant from, int hours) {
    List<ZoneOffsetTransition> change =
        List.of(
            ZoneOffsetTransition.of(
                LocalDateTime.ofInstant(from, ZoneOffset.UTC),
                ZoneOffset.UTC,
                ZoneOffset.ofHours(hours)));
    return ZoneRules.of(ZoneOffset.UTC, ZoneOffset.UTC, change, change, List.of());
  }

  void updateServer(ZoneRules rules) {
    ofServer = rules;
  }

  void updateParties(ZoneRules rules) {
    ofParties = rules;
  }

  @Override
  protected Set<String> provideZoneIds() {
    return Set.of(ID);
  }

  /** All roles of a world share one thread, so only the stack tells who asks. */
  @Override
  protected @Nullable ZoneRules provideRules(String zoneId, boolean forCaching) {
    if (forCaching) {
      return null;
    }
    boolean party =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames.anyMatch(
                        frame -> frame.getClassName().startsWith("io.zeph.controller.")));
    return party ? ofParties : ofServer;
  }

  @Override
  protected NavigableMap<String, ZoneRules> provideVersions(String zoneId) {
    return new TreeMap<>(Map.of("test", ofServer));
  }
}
