package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.SeriesDigest;
import io.zeph.shared.internal.report.ReportTerms;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * What 0.1.0 hashed and signed has the same hashes, and good signatures, in every later release.
 */
class DigestVectorsTest {
  private static final Properties VECTORS = new Properties();
  private static final PublicKeys SERVICE =
      PrivateKeys.fromSeed(Secret.of(new byte[32])).publicKeys();

  @BeforeAll
  static void load() throws IOException {
    try (InputStream in =
        DigestVectorsTest.class.getResourceAsStream("/digests-0.1.0.properties")) {
      VECTORS.load(in);
    }
  }

  @Test
  void plan_keepsItsIdAndItsSeries() {
    assertThat(Plan.idOf(Bytes.of(vector("plan"))).toArray()).isEqualTo(vector("plan.id"));
    assertThat(SeriesDigest.of(Plan.FORMAT.decode(vector("plan"))).toArray())
        .isEqualTo(vector("plan.series"));
  }

  @Test
  void terms_keepTheirHash() {
    assertThat(ReportTerms.FORMAT.decode(vector("terms")).hash().toArray())
        .isEqualTo(vector("terms.hash"));
  }

  @Test
  void rosterAndSeating_keepTheirSignatures() {
    var chunk = (Broadcast.RosterChunk) Broadcast.FORMAT.decode(vector("chunk"));
    var seating = (Broadcast.Assignment) Broadcast.FORMAT.decode(vector("seating"));

    assertThat(
            SERVICE.verify(
                Broadcast.RosterChunk.LABEL, chunk.signedBytes(vector("chunk")), chunk.signature()))
        .isTrue();
    assertThat(
            SERVICE.verify(
                Broadcast.Assignment.LABEL,
                seating.signedBytes(vector("seating")),
                seating.signature()))
        .isTrue();
  }

  @Test
  void set_keepsItsHashAndItsSignature() {
    SetPart.Received set = SetPart.Received.of(vector("set"));

    assertThat(set.setHash().toArray()).isEqualTo(vector("set.hash"));
    assertThat(set.isSignedBy(SERVICE)).isTrue();
  }

  @Test
  void frozenDigests_knowEveryField() {
    assertThat(
            Stream.of(ReportTerms.class, Disclosure.class, Condition.class)
                .map(Layouts::latestVersion))
        .as("Add the new field to TermsDigest or SeriesDigest, and only then raise these versions")
        .containsExactly(2, 2, 2);
  }

  private static byte[] vector(String name) {
    return HexFormat.of().parseHex(VECTORS.getProperty(name));
  }
}
