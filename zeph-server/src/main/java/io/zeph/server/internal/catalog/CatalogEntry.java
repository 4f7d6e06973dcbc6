package io.zeph.server.internal.catalog;

import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import java.util.List;
import java.util.Locale;

/** A value of the catalog topic, which the transformer alone writes. */
public sealed interface CatalogEntry
    permits CatalogEntry.SchemaText,
        CatalogEntry.Enrolled,
        CatalogEntry.Query,
        CatalogEntry.Outcome,
        CatalogEntry.Erasures,
        CatalogEntry.Receipts,
        CatalogEntry.Ended,
        CatalogEntry.Application,
        CatalogEntry.Revocations,
        CatalogEntry.CaughtUp,
        CatalogEntry.Origin {
  Format<CatalogEntry> FORMAT = Format.of(FormatId.CATALOG_ENTRY, CatalogEntry.class);

  String key();

  /** Names of schemas and queries ignore letter case. */
  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The latest version of a schema. */
  record SchemaText(String name, int version, String yaml) implements CatalogEntry {
    @Override
    public String key() {
      return "schema/" + fold(name);
    }
  }

  /** A stream's latest annotation, as its controller signed it. */
  record Enrolled(String stream, SignedAnnotation signed) implements CatalogEntry {
    static final String PREFIX = "stream/";

    public static String keyOf(String stream) {
      return PREFIX + stream;
    }

    @Override
    public String key() {
      return keyOf(stream);
    }
  }

  /** What light servers have answered for a stream's two-server devices. */
  record Receipts(String stream, List<KeyReceipt> receipts) implements CatalogEntry {
    static final String PREFIX = "receipts/";

    public static String keyOf(String stream) {
      return PREFIX + stream;
    }

    @Override
    public String key() {
      return keyOf(stream);
    }
  }

  /** How many of a schema's streams were erased, which is all that is kept of them. */
  record Erasures(String schema, long streams) implements CatalogEntry {
    @Override
    public String key() {
      return "erasures/" + fold(schema);
    }
  }

  enum State {
    RUNNING,
    FINISHED,
    TERMINATED
  }

  /**
   * A query that was launched.
   *
   * @param launch the time of the launch, raised where needed to order all launches
   * @param fromMillis the start of the first window
   * @param untilMillis no window starts at or after this
   */
  record Query(
      String name, long launch, QuerySource source, long fromMillis, long untilMillis, State state)
      implements CatalogEntry {
    @Override
    public String key() {
      return "query/" + fold(name);
    }

    public Period period() {
      return new Period(fromMillis, untilMillis);
    }

    public Query during(Period part) {
      return new Query(name, launch, source, part.fromMillis(), part.untilMillis(), state);
    }

    public Query with(State next) {
      return new Query(name, launch, source, fromMillis, untilMillis, next);
    }
  }

  /** A launch that has ended. It outlives the passing of its name to another query. */
  @Since(2)
  record Ended(Query query, long atMillis) implements CatalogEntry {
    @Override
    public String key() {
      return "ended/" + query.launch();
    }
  }

  enum Verdict {
    DONE,
    INVALID,
    REFUSED
  }

  /** The answer to a command. Answers share a few keys, so that compaction removes old ones. */
  record Outcome(String command, Verdict verdict, String message) implements CatalogEntry {
    private static final int SLOTS = 256;

    @Override
    public String key() {
      return "outcome/" + Math.floorMod(command.hashCode(), SLOTS);
    }
  }

  /**
   * A Kafka Streams application's claim to the deployment, of which the first holds. A transformer
   * writes it before its first step.
   *
   * @param nonce keeps compaction from changing which is first
   */
  @Since(2)
  record Application(String id, String nonce) implements CatalogEntry {
    public static final String PREFIX = "application/";

    @Override
    public String key() {
      return PREFIX + nonce;
    }
  }

  /** A part of one of the issuer's revocation lists. */
  @Since(2)
  record Revocations(Notice.Part part) implements CatalogEntry {
    @Override
    public String key() {
      return "revocations/" + part.whole().hex() + "/" + part.number();
    }
  }

  /** A query has worked off its past windows, and claims that time no longer. */
  @Since(2)
  record CaughtUp(String name, long launch, long atMillis) implements CatalogEntry {
    @Override
    public String key() {
      return "caught-up/" + fold(name);
    }
  }

  /**
   * Where a launch's rows come from. One that ended under release 0.1.0 has none.
   *
   * @param sourceLaunch the launch that it is derived from, or its own
   * @param keptFrom the start of the first window whose rows derived queries can read
   */
  @Since(2)
  record Origin(long launch, String sourceName, long sourceLaunch, long keptFrom)
      implements CatalogEntry {
    @Override
    public String key() {
      return "origin/" + launch;
    }
  }
}
