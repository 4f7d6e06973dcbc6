package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks a request for a grant, and works out its grants. It stores nothing. */
final class GrantFactory {
  private static final int MAX_STREAMS = 100;

  /** About 150 MB in the transformer's store. */
  private static final long MAX_PAST_ENVELOPES = 1_000_000;

  private GrantFactory() {}

  static List<StoredGrant> of(
      GrantRequest request, OwnerStore owners, SchemaStore schemas, PartyContext context) {
    HostedOwner owner = owners.owner(request.owner());
    Names.require("view", request.view());
    PublicKeys grantee = usableKey(request.grantee(), context.random());
    List<String> streams = request.streams().stream().distinct().toList();
    if (streams.isEmpty() || streams.size() > MAX_STREAMS || request.attributes().isEmpty()) {
      throw new InvalidInputException(
          "a grant names 1 to " + MAX_STREAMS + " streams, and at least one attribute");
    }
    Map<String, Schema> byStream = new LinkedHashMap<>();
    for (String name : streams) {
      OwnedStream stream = owner.stream(name);
      if (stream == null) {
        List<String> known = owner.streams().stream().map(OwnedStream::name).toList();
        throw new InvalidInputException(Suggestions.unknown("stream", name, known));
      }
      byStream.put(name, schemas.of(stream.state(), stream.state().lastEpoch()));
    }
    requireKnown(request.attributes(), byStream.values());
    List<StoredGrant> grants = new ArrayList<>();
    byStream.forEach((name, schema) -> grants.add(draft(request, grantee, name, schema, context)));
    return grants;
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

  /** A view can span schemas, so an attribute need only be in one of them. */
  private static void requireKnown(List<String> attributes, Collection<Schema> schemas) {
    List<String> known =
        schemas.stream()
            .flatMap(schema -> schema.attributes().stream())
            .map(Attribute::name)
            .distinct()
            .toList();
    for (String name : attributes) {
      if (!known.contains(name)) {
        throw new InvalidInputException(Suggestions.unknown("attribute", name, known));
      }
    }
  }

  private static StoredGrant draft(
      GrantRequest request,
      PublicKeys grantee,
      String stream,
      Schema schema,
      PartyContext context) {
    List<String> attributes =
        schema.attributes().stream()
            .map(Attribute::name)
            .filter(request.attributes()::contains)
            .toList();
    if (attributes.isEmpty()) {
      throw new InvalidInputException("the stream '" + stream + "' has none of these attributes");
    }
    TickConverter ticks = new TickConverter(schema);
    Duration length = request.resolution();
    long resolution = length == null ? 1 : ticks.resolution(length);
    if (request.raw() && resolution > 1) {
      throw new InvalidInputException("single readings are finer than any resolution; choose one");
    }
    TickRange range = ticks.range(request.from(), request.until(), resolution);
    long past = Math.min(range.until(), context.now() / schema.tickMillis()) - range.from();
    int columns = schema.columnsOf(attributes).size();
    if (resolution > 1 && past / resolution > MAX_PAST_ENVELOPES / columns) {
      throw new InvalidInputException(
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
}
