package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantPreview;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.internal.owner.CommandSigner;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Checks a request for a grant, and works out its part for each stream. It stores nothing. */
final class GrantFactory {
  private static final int MAX_STREAMS = 100;

  /** About 150 MB in the transformer's store. */
  private static final long MAX_PAST_ENVELOPES = 1_000_000;

  /**
   * A request that has passed every check.
   *
   * @param grants one for each stream
   * @param earlier the owner's grants against which a new one is held
   * @param isStored whether the request repeats one that was carried out
   */
  record Draft(List<StoredGrant> grants, List<StoredGrant> earlier, boolean isStored) {}

  /** A failed check, with a code that tells a form which of its fields is wrong. */
  static final class Refused extends Exception {
    private static final long serialVersionUID = 1L;

    private final String code;
    private final ZephException reason;

    private Refused(String code, ZephException reason) {
      super(reason);
      this.code = code;
      this.reason = reason;
    }

    private Refused(String code, String message) {
      this(code, new InvalidInputException(message));
    }

    GrantPreview.Problem problem() {
      return new GrantPreview.Problem(code, String.valueOf(reason.getMessage()));
    }
  }

  private final PartyContext context;
  private final SchemaStore schemas;
  private final OwnerStore owners;
  private final CommandSigner commands;

  GrantFactory(
      PartyContext context, SchemaStore schemas, OwnerStore owners, CommandSigner commands) {
    this.context = context;
    this.schemas = schemas;
    this.owners = owners;
    this.commands = commands;
  }

  /** As {@link #check}, with the library's exceptions. */
  Draft require(GrantRequest request) {
    try {
      return check(request);
    } catch (Refused refused) {
      throw refused.reason;
    }
  }

  Draft check(GrantRequest request) throws Refused {
    List<StoredGrant> drafts = drafts(request);
    GrantStore store = new GrantStore(context.ledger());
    List<StoredGrant> namesakes = store.ofView(request.owner(), request.view());
    if (!namesakes.isEmpty()) {
      if (namesakes.size() != drafts.size()
          || !namesakes.stream().allMatch(stored -> drafts.stream().anyMatch(stored::fulfils))) {
        throw new Refused(
            "view_taken",
            "there is a view "
                + Suggestions.quote(request.view())
                + " already; choose another name");
      }
      return new Draft(namesakes, List.of(), true);
    }
    List<StoredGrant> earlier = store.ofOwner(request.owner());
    List<String> held =
        earlier.stream()
            .filter(grant -> grant.state() != GrantInfo.State.ENDED)
            .map(StoredGrant::stream)
            .toList();
    for (StoredGrant draft : drafts) {
      if (Collections.frequency(held, draft.stream()) >= GrantTerms.MAX_PER_STREAM) {
        throw new Refused(
            "too_many_grants",
            "the stream %s has %d grants already; end one first"
                .formatted(Suggestions.quote(draft.stream()), GrantTerms.MAX_PER_STREAM));
      }
      OwnedStream stream = owners.stream(draft.stream());
      step("suspended", () -> requireConfirmed(stream));
      step("certificate_invalid", () -> commands.requireCertified(stream));
      KeyCutter keys = new KeyCutter(stream, schemas, draft);
      step("too_many_keys", () -> keys.cut(draft.range().until(), context.random()));
    }
    return new Draft(drafts, earlier, false);
  }

  static void requireConfirmed(OwnedStream stream) {
    if (stream.isSuspended()) {
      throw new PolicyRefusedException(
          "the stream %s is suspended after a restore: confirm its policy and device first"
              .formatted(Suggestions.quote(stream.name())));
    }
  }

  static PublicKeys usableKey(String text, SecureRandom random) {
    PublicKeys key = ReaderText.parseKey(text);
    try {
      key.seal(GrantKeys.LABEL, Bytes.EMPTY, new byte[0], random);
      return key;
    } catch (WeakKeyException e) {
      throw new InvalidInputException("nothing can be sealed to this reader's key");
    }
  }

  static Bytes newId(SecureRandom random) {
    byte[] id = new byte[GrantTerms.ID_LENGTH];
    random.nextBytes(id);
    return Bytes.of(id);
  }

  private List<StoredGrant> drafts(GrantRequest request) throws Refused {
    HostedOwner owner = owners.owner(request.owner());
    step("invalid_view", () -> Names.require("view", request.view()));
    PublicKeys grantee =
        value("invalid_grantee", () -> usableKey(request.grantee(), context.random()));
    List<String> streams = request.streams().stream().distinct().toList();
    if (streams.isEmpty() || streams.size() > MAX_STREAMS) {
      throw new Refused("invalid_streams", "a grant names 1 to " + MAX_STREAMS + " streams");
    }
    if (request.attributes().isEmpty()) {
      throw new Refused("invalid_attributes", "a grant names at least one attribute");
    }
    Map<String, Schema> byStream = new LinkedHashMap<>();
    for (String name : streams) {
      OwnedStream stream = owner.stream(name);
      if (stream == null) {
        List<String> known = owner.streams().stream().map(OwnedStream::name).toList();
        throw new Refused("invalid_streams", Suggestions.unknown("stream", name, known));
      }
      byStream.put(name, schemas.of(stream.state(), stream.state().lastEpoch()));
    }
    requireKnown(request.attributes(), byStream.values());
    List<StoredGrant> grants = new ArrayList<>();
    for (Map.Entry<String, Schema> each : byStream.entrySet()) {
      grants.add(draft(request, grantee, each.getKey(), each.getValue()));
    }
    return grants;
  }

  /** A view can span schemas, so an attribute need only be in one of them. */
  private static void requireKnown(List<String> attributes, Collection<Schema> schemas)
      throws Refused {
    List<String> known =
        schemas.stream()
            .flatMap(schema -> schema.attributes().stream())
            .map(Attribute::name)
            .distinct()
            .toList();
    for (String name : attributes) {
      if (!known.contains(name)) {
        throw new Refused("invalid_attributes", Suggestions.unknown("attribute", name, known));
      }
    }
  }

  private StoredGrant draft(GrantRequest request, PublicKeys grantee, String stream, Schema schema)
      throws Refused {
    List<String> attributes =
        schema.attributes().stream()
            .map(Attribute::name)
            .filter(request.attributes()::contains)
            .toList();
    if (attributes.isEmpty()) {
      throw new Refused(
          "invalid_attributes", "the stream '" + stream + "' has none of these attributes");
    }
    TickConverter ticks = new TickConverter(schema);
    Duration length = request.resolution();
    long resolution =
        length == null ? 1 : value("invalid_resolution", () -> ticks.resolution(length));
    if (request.raw() && resolution > 1) {
      throw new Refused(
          "invalid_resolution", "single readings are finer than any resolution; choose one");
    }
    TickRange range =
        value("invalid_range", () -> ticks.range(request.from(), request.until(), resolution));
    long past = Math.min(range.until(), context.now() / schema.tickMillis()) - range.from();
    int columns = schema.columnsOf(attributes).size();
    if (resolution > 1 && past / resolution > MAX_PAST_ENVELOPES / columns) {
      throw new Refused(
          "too_many_windows",
          "this grant has more than %d windows in the past; start later, or choose a coarser resolution"
              .formatted(MAX_PAST_ENVELOPES / columns));
    }
    return new StoredGrant(
        newId(context.random()),
        request.owner(),
        request.view(),
        stream,
        grantee,
        attributes,
        range,
        resolution,
        request.raw(),
        range.from(),
        GrantInfo.State.RUNNING);
  }

  private static void step(String code, Runnable check) throws Refused {
    value(
        code,
        () -> {
          check.run();
          return true;
        });
  }

  private static <T> T value(String code, Supplier<T> check) throws Refused {
    try {
      return check.get();
    } catch (InvalidInputException | PolicyRefusedException e) {
      throw new Refused(code, e);
    }
  }
}
