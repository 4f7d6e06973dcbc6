package io.zeph.controller.internal.owner;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.SchemaInfo;
import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Names;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Changes owners, streams and schemas. Each method checks all of its input before it writes. */
public abstract class OwnerRegistry {
  protected final PartyContext context;
  protected final SchemaStore schemas;
  protected final OwnerStore owners;
  private final Annotator annotator;
  private final ByProtocol<EnrolmentRules> protocols;
  private final Consumer<HostedOwner> afterChange;

  protected OwnerRegistry(
      PartyContext context,
      SchemaStore schemas,
      OwnerStore owners,
      ByProtocol<EnrolmentRules> protocols,
      Consumer<HostedOwner> afterChange) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.annotator = new Annotator(context, schemas, protocols);
    this.protocols = protocols;
    this.afterChange = afterChange;
  }

  public SchemaInfo registerSchema(String source, String yaml) {
    return registerSchema(source, SchemaParser.parse(source, yaml), SchemaDefaults.SAFE);
  }

  /** The defaults apply only if the ledger has no version of the schema. */
  public SchemaInfo registerSchema(String source, Schema written, SchemaDefaults defaults) {
    return schemas.register(source, written, defaults);
  }

  /** Returns a certificate request in PEM for each. */
  public Map<String, String> createOwners(List<String> names) {
    requireNew("owner", names, owners::find);
    Map<String, String> requests = new LinkedHashMap<>();
    for (String name : names) {
      HostedOwner alone = owners.parties().next().only();
      requests.put(name, owners.create(name));
      if (alone != null) { // It has acted for itself so far, and delegates from now on.
        alone.streams().forEach(annotator::announce);
      }
    }
    return requests;
  }

  /** Takes certificates in DER, by owner. */
  public void installCertificates(Map<String, Bytes> certificates) {
    List<Identity> verified = new ArrayList<>();
    certificates.forEach(
        (name, certificate) -> verified.add(requireCertifies(certificate, owners.owner(name))));
    verified.forEach(
        identity -> {
          HostedOwner owner = owners.owner(identity.name());
          if (!identity.certificate().equals(owner.certificate(context.ledger()))) {
            owners.certify(owner, identity);
            afterChange.accept(owner);
            owner.streams().forEach(annotator::announce);
          }
        });
  }

  /** The credentials must not be handed out before the outbox is delivered. */
  public List<Credentials> enrol(List<Enrolment> enrolments) {
    requireNew("stream", enrolments.stream().map(Enrolment::stream).toList(), owners::findStream);
    enrolments.forEach(enrolment -> requireCertified(owners.owner(enrolment.owner())));
    requireRoom(enrolments);
    StreamEditor editor = editor();
    List<StreamState> states =
        enrolments.stream().map(each -> editor.create(owners.owner(each.owner()), each)).toList();
    protocols.all().forEach(rules -> rules.checkBatch(enrolments, states));
    List<Credentials> credentials = new ArrayList<>();
    for (int i = 0; i < states.size(); i++) {
      Enrolment enrolment = enrolments.get(i);
      annotator.announceChange(
          owners.put(owners.owner(enrolment.owner()), enrolment.stream(), states.get(i)), null);
      credentials.add(credentials(enrolment.stream()));
    }
    return credentials;
  }

  /** Those of the newest device. */
  public Credentials credentials(String stream) {
    StreamState state = owners.stream(stream).state();
    StreamState.Epoch epoch = state.epochs().get(state.lastEpoch());
    StreamState.Reporting reporting = epoch.reporting();
    return new Credentials(
        context.settings().topics().deployment(),
        stream,
        state.lastEpoch(),
        epoch.fromTick(),
        epoch.master(),
        schemas.of(state, state.lastEpoch()).yaml(),
        epoch.rawAttributes(),
        epoch.perEvent(),
        reporting == null
            ? null
            : new Credentials.Reporting(
                reporting.terms(),
                context.service().keys(),
                reporting.fromMillis(),
                reporting.untilMillis()),
        epoch.provesCounts());
  }

  public Credentials replaceDevice(
      String name, @Nullable Instant border, @Nullable DeviceOptions device) {
    OwnedStream stream = owners.stream(name);
    requireCertified(stream.owner());
    update(stream, editor().withDevice(stream, border, device));
    return credentials(name);
  }

  /** It needs no valid certificate, so that an owner can always withdraw. */
  public void setPolicy(String name, PolicyText text) {
    OwnedStream stream = owners.stream(name);
    update(stream, editor().withPolicy(stream, text));
  }

  /** A stream as it would be under a policy. Nothing changes. */
  protected final OwnedStream under(OwnedStream stream, PolicyText text) {
    return stream.in(editor().withPolicy(stream, text));
  }

  public void withdrawPolicy(String name) {
    OwnedStream stream = owners.stream(name);
    update(stream, editor().withdrawn(stream.state()));
  }

  public void setMetadata(String name, Map<String, String> metadata) {
    OwnedStream stream = owners.stream(name);
    update(stream, editor().withMetadata(stream, metadata));
  }

  /** Tells the transformer, and deletes the owner's rows. */
  protected final void remove(HostedOwner owner) {
    owner.streams().forEach(annotator::announceErased);
    owners.erase(owner);
  }

  /** Replaces all keys that open a stream's past, and drops its policy and metadata. */
  protected final void shred(OwnedStream stream) {
    update(stream, editor().shredded(stream.state()));
    new DeviceKeys(context).forget(stream);
    owners.scrubAfterCommit();
  }

  /** Ends a stream's suspension, if it is suspended. */
  public void confirm(String name) {
    OwnedStream stream = owners.stream(name);
    if (owners.suspensions().lift(name)) {
      owners.audit(stream.owner()).add(AuditEvent.of("confirmed", name));
      annotator.announce(stream);
    }
  }

  public void confirmAll() {
    owners.all().forEach(owner -> owner.streams().forEach(stream -> confirm(stream.name())));
  }

  public void announceAll() {
    owners.all().forEach(owner -> owner.streams().forEach(annotator::announce));
  }

  public void announceDelegations() {
    owners.all().stream()
        .filter(owner -> owner.group().delegates())
        .forEach(owner -> owner.streams().forEach(annotator::announce));
  }

  public void renewAnnotations() {
    protocols.all().forEach(rules -> rules.renewDue(annotator::announce));
  }

  public BatchItems batchItems() {
    return new BatchItems(this);
  }

  protected final CommandSigner commands() {
    return new CommandSigner(context, annotator, this::requireCertified);
  }

  protected final StreamTransfer transfer() {
    return new StreamTransfer(schemas, owners, editor(), annotator, this::requireCertified);
  }

  private StreamEditor editor() {
    return new StreamEditor(context, schemas, protocols);
  }

  private void update(OwnedStream stream, StreamState next) {
    if (!next.equals(stream.state())) {
      StreamState before = stream.state();
      annotator.announceChange(owners.put(stream.owner(), stream.name(), next), before);
      afterChange.accept(stream.owner());
    }
  }

  private void requireRoom(List<Enrolment> enrolments) {
    enrolments.stream()
        .collect(Collectors.groupingBy(Enrolment::owner, Collectors.counting()))
        .forEach(
            (owner, more) -> {
              if (owners.owner(owner).streams().size() + more
                  > AnnotationLimits.MAX_STREAMS_PER_OWNER) {
                throw new InvalidInputException(
                    "the owner '%s' can have at most %s streams"
                        .formatted(owner, AnnotationLimits.MAX_STREAMS_PER_OWNER));
              }
            });
  }

  private void requireCertified(HostedOwner owner) {
    if (owner.isCertified(context)) {
      return;
    }
    Bytes certificate = owner.certificate(context.ledger());
    if (certificate == null) {
      throw new InvalidInputException("the owner '" + owner.name() + "' has no certificate yet");
    }
    verify(certificate, owner);
  }

  Identity requireCertifies(Bytes certificate, HostedOwner owner) {
    Identity identity = verify(certificate, owner);
    if (!identity.name().equals(owner.name()) || !identity.keys().id().equals(owner.id())) {
      throw new InvalidInputException(
          "the certificate does not have the name and keys of the owner '" + owner.name() + "'");
    }
    return identity;
  }

  private Identity verify(Bytes certificate, HostedOwner owner) {
    try {
      return context
          .trust()
          .verifyOnce(certificate, Role.OWNER, Instant.ofEpochMilli(context.now()));
    } catch (UntrustedException e) {
      throw new InvalidInputException("owner '" + owner.name() + "': " + e.getMessage());
    }
  }

  private static void requireNew(
      String what, List<String> names, Function<String, Optional<?>> find) {
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(Names.require(what, name)) || find.apply(name).isPresent()) {
        throw new InvalidInputException("the " + what + " '" + name + "' already exists");
      }
    }
  }
}
