package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.TrusteeNode;
import io.zeph.tests.world.World;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The base of tests with three trustees, in which the test can act as a dishonest server. */
abstract class TrusteeFleet extends Fleet {
  static final String ALL_THREE = "trustees: [t0, t1, t2]\n";
  static final String HELD = ALL_THREE + policy("held");
  static final String HELD_NOISY = ALL_THREE + policy("heldNoisy");

  /** The keys of the trustees, for a server that some of them side with. */
  final List<PrivateKeys> trusteeKeys = new ArrayList<>();

  final PartyKeyStore keyStore =
      new PartyKeyStore() {
        private final Witness witness = new MemoryKeyStore(new SecureRandom());

        @Override
        public Optional<Witness> witness() {
          return Optional.of(witness);
        }

        @Override
        public byte[] wrap(String keyId, byte[] key) {
          PrivateKeys keys = PrivateKeys.fromSeed(Secret.of(key));
          // The journal's key comes here too.
          if (keys.publicKeys().id().hex().equals(keyId)) {
            trusteeKeys.add(keys);
          }
          return key.clone();
        }

        @Override
        public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
          return Optional.of(wrapped);
        }
      };

  final List<TrusteeNode> trustees =
      IntStream.range(0, 3)
          .mapToObj(i -> world.addTrustee("t" + i, LedgerFiles.inMemory(), keyStore))
          .toList();

  /** Each owner is its own party, so that each stream has its own token. */
  TrusteeFleet() {
    super(SCHEMA, World.OWN_PARTIES);
  }

  List<MaskedToken> tokens() {
    return sent(world.topics().replies(), MaskedToken.FORMAT)
        .map(MaskedToken.FORMAT::decodeTagged)
        .sorted(Comparator.comparing(token -> token.descriptor().members().get(0)))
        .toList();
  }

  List<Descriptor> descriptors() {
    return tokens().stream().map(MaskedToken::descriptor).toList();
  }

  List<TrusteeAnswer> answers() {
    return sent(world.topics().replies(), TrusteeAnswer.FORMAT)
        .map(TrusteeAnswer.FORMAT::decodeTagged)
        .toList();
  }

  List<Broadcast> broadcasts(String topic) {
    return sent(topic, Broadcast.FORMAT).map(Broadcast.FORMAT::decode).toList();
  }

  /** The first that the trustees were sent. */
  Plan plan() {
    return Plan.FORMAT.decode(
        ((Broadcast.SignedPlan) broadcasts(world.topics().trustees()).get(0)).plan().toArray());
  }

  List<RosterEntry> roster() {
    return ((Broadcast.RosterChunk) broadcasts(world.topics().trustees()).get(1)).entries();
  }

  Stream<byte[]> sent(String topic, Format<?> format) {
    return world.logs().of(topic).stream().map(Logs.Message::value).filter(format::matches);
  }

  Bytes idOf(int trustee) {
    return trusteeKeys.get(trustee).publicKeys().id();
  }

  static Window window(int minute) {
    return new Window(minute(minute), minute(minute + 1));
  }

  /** Shows one trustee a set for the first window, and returns its answer. */
  TrusteeAnswer ask(int trustee, List<Descriptor> set) {
    return ask(trustee, plan(), window(0), set);
  }

  TrusteeAnswer ask(int trustee, Plan plan, Window window, List<Descriptor> set) {
    return answerTo(
        SetPart.of(
            plan.id(), plan.route(), List.of(idOf(trustee)), window, set, world.service().keys()),
        trustee);
  }

  TrusteeAnswer answerTo(List<SetPart> parts, int trustee) {
    List<OutgoingRecord> replies =
        trustees
            .get(trustee)
            .host()
            .process(parts.stream().map(SetPart.FORMAT::encode).toList(), world.now());
    assertThat(replies).hasSize(1);
    return TrusteeAnswer.FORMAT.decodeTagged(replies.get(0).value().toArray());
  }

  /** Lets devices and controllers play the first window, and keeps its set from the trustees. */
  void collectTokens(List<Device> devices) {
    trustees.forEach(trustee -> trustee.crashBefore(SetPart.FORMAT::matches));
    report(0, devices);
    trustees.forEach(TrusteeNode::start);
  }

  /**
   * What the server gets from one stream's ciphertexts and token: the first output, still masked.
   */
  long masked(MaskedToken token) {
    String stream = roster().get(token.descriptor().members().get(0)).stream();
    Opening opening = plan().disclosure().openings().get(0);
    int offset =
        SchemaParser.parse("schema", SCHEMA).columns().stream()
            .takeWhile(column -> !column.id().equals(opening.column()))
            .mapToInt(Column::width)
            .sum();
    long[] output = token.values().array().clone();
    sent(world.topics().records(), CipherRecord.FORMAT)
        .map(CipherRecord.FORMAT::decodeTagged)
        .filter(record -> record.stream().equals(stream))
        .forEach(record -> opening.addRows(record.values().array(), offset, output, 0));
    return output[0];
  }

  /** What a trustee who sides with the server can take off one token. */
  long unmasking(int trustee, MaskedToken token) {
    Descriptor descriptor = token.descriptor();
    RosterEntry entry = roster().get(descriptor.members().get(0));
    Identity owner = Trust.parseUnverified(entry.certificate());
    PrivateKeys keys = trusteeKeys.get(trustee);
    long[] values = new long[token.values().length()];
    new TrusteeKey(keys.agree(owner.keys()), token.plan(), owner.keys(), keys.publicKeys())
        .subtractMask(
            descriptor.hash(
                token.plan(), window(0), member -> entry.leaf(owner.name(), token.party())),
            values);
    return values[0];
  }

  /** Whether some of the words, each added or subtracted, give a small number such as a reading. */
  static boolean anyCombinationOpens(long start, List<Long> words) {
    if (words.isEmpty()) {
      return Math.abs(start >> 32) <= 1;
    }
    return LongStream.of(-1, 0, 1)
        .anyMatch(
            sign ->
                anyCombinationOpens(start + sign * words.get(0), words.subList(1, words.size())));
  }

  /** A plan as the server would like it, on the roster and route of a real one. */
  static Plan rewritten(Plan plan, ProtocolSetup setup, PublicKeys recipient) {
    return rewritten(plan, plan.filter(), setup, recipient, plan.rosterSize(), plan.rosterRoot());
  }

  static Plan rewritten(Plan plan, Condition filter) {
    return rewritten(plan, filter, plan.setup(), null, plan.rosterSize(), plan.rosterRoot());
  }

  static Plan rewritten(
      Plan plan, ProtocolSetup setup, PublicKeys recipient, List<RosterEntry> roster) {
    List<Bytes> leaves = new ArrayList<>();
    for (RosterEntry entry : roster) {
      Identity owner = Trust.parseUnverified(entry.certificate());
      leaves.add(entry.leaf(owner.name(), owner.keys().id()));
    }
    return rewritten(
        plan, plan.filter(), setup, recipient, roster.size(), Hashes.merkleRoot(leaves));
  }

  private static Plan rewritten(
      Plan plan,
      Condition filter,
      ProtocolSetup setup,
      PublicKeys recipient,
      int rosterSize,
      Bytes rosterRoot) {
    return new Plan(
        plan.deployment(),
        plan.service(),
        plan.query(),
        plan.route(),
        plan.generation() + 1,
        setup,
        plan.disclosure(),
        filter,
        plan.fromMillis(),
        plan.untilMillis(),
        plan.floor(),
        plan.colluders(),
        plan.deltaExponent(),
        plan.distortions(),
        rosterSize,
        rosterRoot,
        recipient,
        plan.cells(),
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(rosterSize));
  }

  /**
   * Shows the host a plan and the true seals of each stream's first window under it. The host must
   * have been down since before the real requests, so that nothing is spent.
   */
  List<byte[]> offerToHost(Plan plan) {
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    PrivateKeys service = world.service().keys();
    List<byte[]> messages = new ArrayList<>();
    for (Broadcast real : broadcasts(world.topics().requests())) {
      if (real instanceof Broadcast.Assignment seating) {
        messages.add(
            Broadcast.FORMAT.encode(
                Broadcast.Assignment.signed(encoded, seating.members(), List.of(), service)));
      } else if (real instanceof Broadcast.RosterChunk chunk) {
        messages.add(
            Broadcast.FORMAT.encode(
                new Broadcast.SignedPlan(
                    encoded, service.sign(Broadcast.SignedPlan.LABEL, encoded))));
        messages.add(
            Broadcast.FORMAT.encode(
                Broadcast.RosterChunk.signed(plan.id(), 0, chunk.entries(), service)));
      }
    }
    sent(world.topics().requests(), RequestBatch.FORMAT)
        .flatMap(batch -> RequestBatch.FORMAT.decodeTagged(batch).requests().stream())
        .forEach(real -> messages.add(under(plan, real)));
    if (!host.isUp()) {
      host.start();
    }
    return host.host().process(messages, world.now()).stream()
        .map(reply -> reply.value().toArray())
        .toList();
  }

  static List<Refusal> refusals(List<byte[]> replies) {
    return replies.stream()
        .flatMap(reply -> ReadyBatch.FORMAT.decodeTagged(reply).answers().stream())
        .map(Ready::refusal)
        .toList();
  }

  private byte[] under(Plan plan, Request real) {
    PublicKeys keys =
        world.catalog().streamsOf("Sensor").stream()
            .filter(each -> each.party().id().equals(real.party()))
            .findFirst()
            .orElseThrow()
            .owner()
            .keys();
    MacKey channel =
        MacKey.of(Channel.key(world.service().agreement(keys), plan.id(), real.party()));
    return RequestBatch.FORMAT.encodeTagged(
        RequestBatch.of(
            List.of(
                new Request(
                    plan.id(),
                    real.route(),
                    real.party(),
                    real.window(),
                    real.member(),
                    real.epoch(),
                    real.chain(),
                    real.marks(),
                    real.links(),
                    real.counts(),
                    0))),
        channel::hmac);
  }
}
