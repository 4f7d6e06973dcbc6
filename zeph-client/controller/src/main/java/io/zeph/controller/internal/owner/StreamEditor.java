package io.zeph.controller.internal.owner;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyDocument;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks a change that an owner asks for, and works out the state of a stream that follows. It
 * stores nothing.
 */
final class StreamEditor {
  private static final int SECRET_LENGTH = 32;

  /** Leaves an annotation room for the rest, so that a withdrawal always fits. */
  private static final int MAX_FORMER_METADATA_BYTES = 96 * 1024;

  private record Parsed(String schema, PolicyText text) {}

  private final PartyContext context;
  private final SchemaStore schemas;
  private final ByProtocol<EnrolmentRules> protocols;
  private final Map<Parsed, PolicyDocument> documents = new HashMap<>();

  StreamEditor(PartyContext context, SchemaStore schemas, ByProtocol<EnrolmentRules> protocols) {
    this.context = context;
    this.schemas = schemas;
    this.protocols = protocols;
  }

  /** The first device may send any history. The policy decides whether it can be used. */
  StreamState create(HostedOwner owner, Enrolment enrolment) {
    Schema schema = schemas.latest(enrolment.schema());
    PolicyDocument document =
        read(enrolment.policy(), schema, enrolment.owner(), enrolment.stream());
    Policy policy = policy(enrolment.policy(), document);
    return new StreamState(
        schema.name(),
        Secret.random(SECRET_LENGTH, context.random()),
        metadata(
            enrolment.stream(),
            schema,
            overlay(document.metadata(), enrolment.metadata()),
            Map.of()),
        List.of(new StreamState.DatedPolicy(context.now(), policy, enrolment.policy().yaml())),
        List.of(epoch(owner, enrolment.stream(), List.of(), 0, schema, policy, enrolment.device())),
        List.of());
  }

  StreamState withPolicy(OwnedStream stream, PolicyText text) {
    StreamState state = stream.state();
    Schema schema = schemas.latest(state.schema());
    PolicyDocument document = read(text, schema, stream.owner().name(), stream.name());
    Policy policy = policy(text, document);
    StreamState next = withMetadata(stream, overlay(state.metadata(), document.metadata()));
    boolean same =
        policy.equals(state.policy().policy()) && text.yaml().equals(state.policy().yaml());
    return same ? next : next.withPolicy(policy, text.yaml(), context.now());
  }

  /** Drops every choice, and keeps the terms that narrow who may get results and when. */
  StreamState withdrawn(StreamState state) {
    Policy old = state.policy().policy();
    Policy policy =
        new Policy(
            old.service(),
            old.validFromMillis(),
            old.validUntilMillis(),
            false,
            List.of(),
            old.trustees(),
            old.recipient());
    if (policy.equals(old)) {
      return state;
    }
    String yaml =
        policy.equals(Policy.ALL_PRIVATE)
            ? PolicyText.PRIVATE.yaml()
            : PolicyWriter.yaml(policy, schemas.latest(state.schema()));
    return state.withPolicy(policy, yaml, context.now());
  }

  StreamState withMetadata(OwnedStream stream, Map<String, String> values) {
    StreamState state = stream.state();
    StreamState next =
        state.withMetadata(
            metadata(stream.name(), schemas.latest(state.schema()), values, state.metadata()),
            context.now());
    long bytes =
        next.formerMetadata().stream()
            .flatMap(former -> former.values().entrySet().stream())
            .mapToLong(each -> 4 + Bytes.utf8(each.getKey() + each.getValue()).length())
            .sum();
    if (next.formerMetadata().size() > FormerMetadata.MAX_PER_STREAM
        || bytes > MAX_FORMER_METADATA_BYTES) {
      throw new InvalidInputException(
          "the metadata of the stream '%s' has changed too often to describe: enrol a new one"
              .formatted(stream.name()));
    }
    return next;
  }

  StreamState withDevice(
      OwnedStream stream, @Nullable Instant border, @Nullable DeviceOptions device) {
    StreamState state = stream.state();
    Schema schema = schemas.latest(state.schema());
    StreamState.Epoch old = state.epochs().get(state.lastEpoch());
    long fromTick =
        border == null
            ? Math.max(old.fromTick(), nextWindowTick(state, schema))
            : tickAt(border, schema);
    if (fromTick < old.fromTick()) {
      throw new InvalidInputException(
          "the border is before the last device's, "
              + Instant.ofEpochMilli(old.fromTick() * schema.tickMillis()));
    }
    DeviceOptions options = device == null ? new DeviceOptions(null, old.perEvent()) : device;
    // The ledger that it came from has retired an inherited device.
    StreamState ended = old.inherited() ? state : retired(stream);
    return ended.withEpoch(
        epoch(
            stream.owner(),
            stream.name(),
            ended.epochs(),
            fromTick,
            schema,
            state.policy().policy(),
            options));
  }

  /** Notes that the newest device gets no further consent. */
  StreamState retired(OwnedStream stream) {
    StreamState ended = stream.state();
    for (EnrolmentRules rules : protocols.all()) {
      ended = rules.retireDevice(stream, ended);
    }
    return ended;
  }

  /** The stream without its metadata, its policy, or any key that opens what it has sent. */
  StreamState shredded(StreamState state) {
    List<StreamState.Epoch> epochs =
        state.epochs().stream()
            .map(
                old ->
                    new StreamState.Epoch(
                        old.fromTick(),
                        Secret.random(SECRET_LENGTH, context.random()),
                        old.schemaVersion(),
                        List.of(),
                        old.perEvent(),
                        old.reporting(),
                        old.provesCounts(),
                        old.inherited()))
            .toList();
    return new StreamState(
        state.schema(),
        Secret.random(SECRET_LENGTH, context.random()),
        Map.of(),
        List.of(
            new StreamState.DatedPolicy(
                context.now(), Policy.ALL_PRIVATE, PolicyText.PRIVATE.yaml())),
        epochs,
        List.of());
  }

  private long nextWindowTick(StreamState state, Schema schema) {
    TimeLength window =
        state.policy().policy().choices().stream()
            .map(Choice::window)
            .max(Comparator.naturalOrder())
            .orElse(TimeLength.ofMillis(schema.tickMillis()));
    return -Math.floorDiv(-window.startOf(window.indexAt(context.now()) + 1), schema.tickMillis());
  }

  private long tickAt(Instant border, Schema schema) {
    if (!border.isAfter(Instant.ofEpochMilli(context.now()))
        || !border.isBefore(Instant.ofEpochMilli(TimeBounds.END_OF_TIME))) {
      throw new InvalidInputException("the border must be in the future, before the year 10000");
    }
    long tick = border.toEpochMilli() / schema.tickMillis();
    Instant onTick = Instant.ofEpochMilli(tick * schema.tickMillis());
    if (!onTick.equals(border)) {
      throw new InvalidInputException(
          "the border must be on a tick, such as " + onTick.plusMillis(schema.tickMillis()));
    }
    return tick;
  }

  private StreamState.Epoch epoch(
      HostedOwner owner,
      String stream,
      List<StreamState.Epoch> earlier,
      long fromTick,
      Schema schema,
      Policy policy,
      DeviceOptions device) {
    List<String> known = schema.attributes().stream().map(Attribute::name).toList();
    List<String> wanted = device.rawAttributes();
    if (wanted == null) {
      wanted =
          policy.choices().stream()
              .filter(choice -> choice.kind() == OptionKind.PUBLIC)
              .map(Choice::attribute)
              .toList();
    }
    for (String name : wanted) {
      if (!known.contains(name)) {
        throw new InvalidInputException(Suggestions.unknown("attribute", name, known));
      }
    }
    StreamState.Epoch epoch =
        new StreamState.Epoch(
            fromTick,
            Secret.random(SECRET_LENGTH, context.random()),
            schemas.latestVersion(schema.name()),
            known.stream().filter(wanted::contains).toList(),
            device.perEvent(),
            null,
            !device.legacySdk(),
            false);
    for (EnrolmentRules rules : protocols.all()) {
      epoch =
          rules.equip(new EnrolmentRules.NewDevice(owner, stream, earlier, schema, policy), epoch);
    }
    return epoch;
  }

  private PolicyDocument read(PolicyText text, Schema schema, String owner, String stream) {
    PolicyDocument document =
        documents.computeIfAbsent(
            new Parsed(schema.name(), text),
            unused -> PolicyParser.parse(text.source(), text.yaml(), schema));
    for (Choice choice : document.policy().choices()) {
      protocols.of(choice.protocol()).checkPolicy(text.source(), document.policy());
    }
    if (!text.template()) {
      requireSame(text, "stream", document.stream(), stream);
      requireSame(text, "owner", document.owner(), owner);
    }
    return document;
  }

  private static void requireSame(
      PolicyText text, String what, @Nullable String named, String actual) {
    if (named != null && !named.equals(actual)) {
      throw new InvalidInputException(
          "%s: the policy is for the %s '%s', not '%s'"
              .formatted(text.source(), what, named, actual));
    }
  }

  private static Policy policy(PolicyText text, PolicyDocument document) {
    return text.backfill() ? document.policy().withBackfill() : document.policy();
  }

  /** The present values may stay even if they are too long, as release 0.1.0 let them be. */
  private static Map<String, String> metadata(
      String stream, Schema schema, Map<String, String> values, Map<String, String> present) {
    Map<String, String> canonical;
    try {
      canonical = Metadata.validate(schema, values);
    } catch (InvalidInputException e) {
      throw new InvalidInputException("stream '" + stream + "': " + e.getMessage());
    }
    Optional<String> excess = AnnotationLimits.excess(canonical);
    if (excess.isPresent() && !canonical.equals(present)) {
      throw Annotator.tooLarge(stream, excess.get());
    }
    return canonical;
  }

  private static Map<String, String> overlay(Map<String, String> below, Map<String, String> above) {
    Map<String, String> merged = new HashMap<>(below);
    merged.putAll(above);
    return merged;
  }
}
