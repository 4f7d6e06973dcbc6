package io.zeph.crypto.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MaskerTest {
  private static final PairScope GROUP = PairScope.ofGroup("zeph", "service", "route");
  private static final Bytes PLAN = Hashes.sha256("plan");
  private static final Bytes SET = Hashes.sha256("set");
  private static final int WIDTH = 5;

  private final SecureRandom random = Fixtures.seeded(6);

  @OnEachEngine
  void addMasks_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("masks")) {
      byte[] keys = v.array("pair_keys");
      int own = (int) v.number("own");
      Masker masker =
          new Masker(engine.backend().masks(keys, own), keys.length / 16, own, Map.of());
      long[] present = {Arrays.stream(v.numbers("present")).mapToLong(i -> 1L << i).sum()};
      long[] words = new long[v.isValid() ? v.words("words").length : 1];
      int bits = (int) v.number("bits");
      Runnable add =
          () ->
              masker.addMasks(
                  v.number("round"), v.number("window"), bits, v.bytes("set_hash"), present, words);
      if (v.isValid()) {
        add.run();
        assertThat(words).as("%s", v).isEqualTo(v.words("words"));
      } else {
        assertThatThrownBy(add::run).isInstanceOf(IllegalArgumentException.class);
      }
    }
  }

  @OnEachEngine
  void masker_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("plan-masks")) {
      List<PrivateKeys> parties =
          v.list("seeds").stream()
              .map(seed -> PrivateKeys.fromSeed(engine, Secret.of(Bytes.fromHex(seed).toArray())))
              .toList();
      long[] words = new long[v.words("words").length];
      new PairSecrets(parties.get((int) v.number("own")))
          .masker(PairScope.ofPlan(v.bytes("plan")), publicKeys(parties))
          .addMasks(0, v.number("window"), 0, v.bytes("set_hash"), new long[] {7}, words);
      assertThat(words).isEqualTo(v.words("words"));
    }
  }

  @Test
  void addMasks_anySetOnMixedEngines_cancelsExactly() {
    List<Masker> maskers = maskers(PLAN, parties(24));
    for (int trial = 0; trial < 100; trial++) {
      long round = random.nextInt(2_000);
      int bits = trial % 5;
      long present = random.nextInt(1 << 24);
      long[] sum = new long[WIDTH];
      for (int i : BitSet.valueOf(new long[] {present}).stream().toArray()) {
        maskers.get(i).addMasks(round, round * 1000, bits, SET, new long[] {present}, sum);
      }
      assertThat(sum).containsOnly(0);
    }
  }

  @Test
  void addMasks_setsThatDifferInAnyHashByte_neverCancel() {
    List<Masker> maskers = maskers(PLAN, parties(2));
    for (Bytes otherSet : Fixtures.mutations(SET)) {
      long[] sum = clique(maskers.get(0), 0b11);
      maskers.get(1).addMasks(0, 0, 0, otherSet, new long[] {0b11}, sum);
      assertThat(sum).doesNotContain(0);
    }
  }

  @Test
  void addMasks_oneTokenMissing_leavesTheSumMasked() {
    List<Masker> maskers = maskers(PLAN, parties(3));
    long[] sum = clique(maskers.get(0), 0b111);
    maskers.get(1).addMasks(0, 0, 0, SET, new long[] {0b111}, sum);
    assertThat(sum).doesNotContain(0);
  }

  @Test
  void addMasks_otherElementWindowOrPlan_isUnrelated() {
    List<PrivateKeys> parties = parties(2);
    Masker masker = maskers(PLAN, parties).get(0);
    long[] later = new long[WIDTH];
    masker.addMasks(0, 1, 0, SET, new long[] {0b11}, later);
    long[] otherPlan = clique(maskers(Hashes.sha256("other"), parties).get(0), 0b11);
    assertThat(Stream.of(clique(masker, 0b11), later, otherPlan).flatMapToLong(Arrays::stream))
        .doesNotHaveDuplicates();
  }

  @Test
  void addMasks_peersOnBothSidesShareOneAgreementKey_stillMasks() {
    List<PrivateKeys> parties = parties(3);
    PublicKeys host = parties.get(0).publicKeys();
    PublicKeys copier = new PublicKeys(parties.get(2).publicKeys().signing(), host.agreement());
    PrivateKeys lone = parties.get(1);
    // One mask is subtracted and the other added, so equal pair keys would leave none.
    Masker masker = new PairSecrets(lone).masker(GROUP, List.of(host, lone.publicKeys(), copier));
    assertThat(clique(masker, 0b111)).doesNotContain(0);
  }

  @OnEachEngine
  void addMasks_overAnEpoch_hasEachEdgeOncePerSegment(Engine engine) {
    Backend.Masks masks = engine.backend().masks(Fixtures.bytes(random, 32), 0);
    Masker masker = new Masker(masks, 2, 0, Map.of());
    int[] edges = new int[128 / 3];
    for (int round = 0; round < edges.length * 8; round++) {
      long[] mask = new long[1];
      masker.addMasks(round, round, 3, SET, new long[] {0b11}, mask);
      edges[round / 8] += mask[0] == 0 ? 0 : 1;
    }
    assertThat(edges).containsOnly(1);
  }

  @OnEachEngine
  void addMasks_weakPeer_throwsOnlyIfPresent(Engine engine) {
    PrivateKeys self = PrivateKeys.generate(engine, random);
    PublicKeys sound = parties(1).get(0).publicKeys();
    PublicKeys weak = new PublicKeys(sound.signing(), Bytes.of(new byte[32]));
    Masker masker = new PairSecrets(self).masker(GROUP, List.of(self.publicKeys(), sound, weak));
    assertThat(clique(masker, 0b011)).doesNotContain(0);
    assertThatThrownBy(() -> clique(masker, 0b111)).isInstanceOf(WeakKeyException.class);
  }

  @Test
  void addMasks_setWithoutSelfOrWithStrangers_throws() {
    Masker masker = maskers(PLAN, parties(2)).get(0);
    assertThatThrownBy(() -> clique(masker, 0b010)).hasMessageContaining("not in the set");
    assertThatThrownBy(() -> clique(masker, 0b101)).hasMessageContaining("does not have");
  }

  @Test
  void addMasks_afterClosingTwice_throws() {
    for (Masker masker : maskers(PLAN, parties(2))) {
      masker.close();
      masker.close();
      assertThatThrownBy(() -> clique(masker, 0b11)).isInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void masker_selfMissingOrPeerTwice_throws() {
    List<PrivateKeys> parties = parties(2);
    PairSecrets secrets = new PairSecrets(parties.get(0));
    PublicKeys self = parties.get(0).publicKeys();
    PublicKeys peer = parties.get(1).publicKeys();
    assertThatThrownBy(() -> secrets.masker(GROUP, List.of(peer)))
        .hasMessageContaining("not among");
    assertThatThrownBy(() -> secrets.masker(GROUP, List.of(peer, self, peer)))
        .hasMessageContaining("twice");
  }

  @Test
  void masker_changingRosters_matchesFreshAgreementsAndForgetsOldPeers() {
    List<PrivateKeys> parties = parties(12);
    PrivateKeys self = parties.get(0);
    PairSecrets cached = new PairSecrets(self);
    for (int plan = 0; plan < 15; plan++) {
      List<PublicKeys> roster =
          publicKeys(parties.stream().filter(p -> p == self || random.nextBoolean()).toList());
      long all = (1L << roster.size()) - 1;
      assertThat(clique(cached.masker(GROUP, roster), all))
          .isEqualTo(clique(new PairSecrets(self).masker(GROUP, roster), all));
    }
    assertThat(cached.size()).isEqualTo(11);
    for (int plan = 0; plan < PairSecrets.REMEMBERED_PLANS; plan++) {
      cached.masker(GROUP, publicKeys(parties.subList(0, 3))).close();
    }
    assertThat(cached.size()).isEqualTo(2);
  }

  private static long[] clique(Masker masker, long present) {
    long[] mask = new long[WIDTH];
    masker.addMasks(0, 0, 0, SET, new long[] {present}, mask);
    return mask;
  }

  /** They take turns between the engines. */
  private List<PrivateKeys> parties(int count) {
    List<Engine> engines = Fixtures.engines();
    return IntStream.range(0, count)
        .mapToObj(i -> PrivateKeys.generate(engines.get(i % engines.size()), random))
        .toList();
  }

  private static List<Masker> maskers(Bytes plan, List<PrivateKeys> parties) {
    return parties.stream()
        .map(p -> new PairSecrets(p).masker(PairScope.ofPlan(plan), publicKeys(parties)))
        .toList();
  }

  private static List<PublicKeys> publicKeys(List<PrivateKeys> parties) {
    return parties.stream().map(PrivateKeys::publicKeys).toList();
  }
}
