package io.zeph.tests.compatibility;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.runtime.QueryCache;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that bring a copy of the frozen deployment back to life. */
abstract class OnFixtures {
  @TempDir Path scratch;
  Fixtures fixtures;
  World world;

  /**
   * The frozen devices read too seldom to open a cell by its count. Unless this is set, the
   * transformer takes every attribute for one that all hold, so that totals can be checked.
   */
  boolean suppresses;

  @BeforeEach
  void copyFixtures() throws IOException {
    assumeTrue(Reports.isAvailable(), "the deployment has a two-server query");
    fixtures = Fixtures.COMMITTED.copyTo(scratch.resolve("fixtures"));
  }

  @AfterEach
  void closeWorld() {
    if (world != null) {
      world.close();
    }
  }

  void startTransformer(Snapshot snapshot, UnaryOperator<byte[]> edit) throws IOException {
    world = fixtures.emptyWorld(2, snapshot.now());
    if (!suppresses) {
      bindAsIfNothingWereOptional(world.service().queries());
    }
    snapshot.loadInto(world, edit);
    world
        .trusteeCertificates()
        .add(Pem.decodeCertificate(Files.readString(fixtures.trusteeCertificate())));
    Path trustee = Files.createTempDirectory(scratch, "trustee");
    Files.write(trustee.resolve(Database.FILE_NAME), snapshot.trusteeLedger());
    world.reopenTrustee(LedgerFiles.open(trustee), new FileKeyStore(fixtures.keyFile()));
  }

  private static void bindAsIfNothingWereOptional(QueryCache cache) {
    QueryCache plain = new QueryCache();
    Map<QuerySource, BoundQuery> bound =
        new HashMap<>() {
          @Override
          public BoundQuery computeIfAbsent(
              QuerySource source, Function<? super QuerySource, ? extends BoundQuery> unused) {
            String schema = source.schemaYaml().replace(", optional: true", "");
            return plain.bind(new QuerySource(source.sql(), schema));
          }
        };
    try {
      Field field = QueryCache.class.getDeclaredField("bound");
      field.setAccessible(true);
      field.set(cache, bound);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("QueryCache has changed", e);
    }
  }

  /** Returns the controller's data directory. */
  Path unpackLedger(Snapshot snapshot) throws IOException {
    Path directory = Files.createDirectories(scratch.resolve("ledger"));
    Files.write(directory.resolve(Database.FILE_NAME), snapshot.ledger());
    return directory;
  }

  ControllerNode startController(Path directory) {
    return world.addController(LedgerFiles.open(directory), new FileKeyStore(fixtures.keyFile()));
  }

  ControllerNode resume(Snapshot snapshot) throws IOException {
    startTransformer(snapshot, UnaryOperator.identity());
    return startController(unpackLedger(snapshot));
  }
}
