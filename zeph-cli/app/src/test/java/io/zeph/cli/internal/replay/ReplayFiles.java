package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.daemon.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A small replay's files, any of which a test can change. */
final class ReplayFiles {
  static final String SCHEMA =
      """
      name: Meter
      tick: 30m
      maxEventsPerTick: 2
      idle: present
      metadataAttributes:
        - {name: tariff, type: [enum, optional], symbols: [Std, ToU]}
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: -1, max: 20, optional: true, aggregations: [var]}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1h], collusion: 0.1}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1h], collusion: 0.1, budget: {epsilon: 1, per: 1d}}
        - {name: open, option: public}
      """;
  static final String HOURLY = " FROM Meter WINDOW TUMBLING (SIZE 1 HOUR)";

  private final Path dir;
  String schema = SCHEMA;
  String policy = "privacyPolicy: {kwh: {option: aggr, clients: 3, window: 1h}}";
  String query = "SELECT SUM(kwh) AS total, COUNT(kwh) AS n" + HOURLY + ";";
  String readings =
      """
      home,time,kwh,tariff
      d,2013-11-05 21:30,4,ToU
      a,2013-11-05 18:40,0.001,Std
      a,2013-11-05 18:45,-0.5,Std
      b,2013-11-05 18:00,2,Std
      c,2013-11-05 18:30,NA,Std
      a,2013-11-05 19:00,7,Std
      a,2013-11-05 21:00,1,Std
      b,2013-11-05 21:59,1.25,Std
      """;

  ReplayFiles(Path dir) {
    this.dir = dir;
  }

  Ran replay(Object... more) throws IOException {
    List<Object> args =
        new ArrayList<>(List.of("replay", "--id-column", "home", "--time-column", "time"));
    args.addAll(List.of("--schema", Files.writeString(dir.resolve("s.yaml"), schema)));
    args.addAll(List.of("--policy", Files.writeString(dir.resolve("p.yaml"), policy)));
    args.addAll(List.of("--query", Files.writeString(dir.resolve("q.sql"), query)));
    args.addAll(List.of("--input", Files.writeString(dir.resolve("r.csv"), readings)));
    args.addAll(List.of(more));
    return Ran.zeph(args.toArray());
  }
}
