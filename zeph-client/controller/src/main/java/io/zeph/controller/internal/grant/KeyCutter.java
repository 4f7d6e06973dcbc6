package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.ColumnSecrets;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.GrantTerms;
import io.zeph.shared.internal.history.KeyEnvelope;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Cuts, from a stream's master secrets, the keys that one grant opens and no others. */
final class KeyCutter {
  /** The transformer refuses a grant that is much larger. */
  private static final int MAX_BYTES = 500_000;

  /** A grant's terms, and its keys as they are sealed to the grantee. */
  record Cut(GrantTerms terms, Bytes sealedKeys) {}

  private final OwnedStream stream;
  private final SchemaStore schemas;
  private final StoredGrant grant;

  KeyCutter(OwnedStream stream, SchemaStore schemas, StoredGrant grant) {
    this.stream = stream;
    this.schemas = schemas;
    this.grant = grant;
  }

  /** The keys of the grant's ticks up to one. */
  Cut cut(long untilTick, SecureRandom random) {
    TickRange range = new TickRange(grant.range().from(), untilTick);
    List<GrantKeys.OfEpoch> epochs = new ArrayList<>();
    for (int epoch = 0; epoch <= stream.state().lastEpoch(); epoch++) {
      TickRange part = partIn(epoch, range);
      if (!part.isEmpty()) {
        epochs.add(keysOf(epoch, part));
      }
    }
    Schema schema = schemas.of(stream.state(), stream.state().lastEpoch());
    List<FormerMetadata> former =
        stream.state().formerMetadata().stream()
            .filter(each -> each.untilMillis() > range.from() * schema.tickMillis())
            .toList();
    byte[] plain =
        GrantKeys.FORMAT.encode(
            new GrantKeys(schema.yaml(), stream.state().metadata(), epochs, former));
    if (plain.length > MAX_BYTES) {
      throw new InvalidInputException(
          "the keys for '" + stream.name() + "' are too many for a message: name fewer attributes");
    }
    Bytes sealed = grant.grantee().seal(GrantKeys.LABEL, grant.id(), plain, random);
    Arrays.fill(plain, (byte) 0);
    GrantTerms terms =
        new GrantTerms(
            grant.id(),
            grant.view(),
            grant.grantee(),
            schema.columnsOf(grant.attributes()).stream().map(Column::id).toList(),
            grant.raw() ? grant.attributes() : List.of(),
            range,
            grant.resolution(),
            GrantTerms.hash(sealed));
    return new Cut(terms, sealed);
  }

  /** What the keys of a range open, in the owner's terms. */
  List<GrantInfo.Span> spans(TickRange range) {
    List<GrantInfo.Span> spans = new ArrayList<>();
    int last = stream.state().lastEpoch();
    for (int epoch = 0; epoch <= last; epoch++) {
      TickRange part = partIn(epoch, range);
      List<String> attributes = attributesOf(epoch);
      if (part.isEmpty() || attributes.isEmpty()) {
        continue;
      }
      TickConverter ticks = new TickConverter(schemas.of(stream.state(), epoch));
      List<String> raw = rawAttributesOf(epoch);
      boolean perEvent = grant.resolution() == 1 && stream.state().epochs().get(epoch).perEvent();
      Instant from = ticks.time(part.from());
      GrantInfo.Span before = spans.isEmpty() ? null : spans.get(spans.size() - 1);
      if (before != null
          && before.equals(new GrantInfo.Span(before.from(), from, attributes, raw, perEvent))) {
        from = spans.remove(spans.size() - 1).from();
      }
      boolean endless = epoch == last && range.until() == TickRange.END;
      spans.add(
          new GrantInfo.Span(
              from, endless ? null : ticks.time(part.until()), attributes, raw, perEvent));
    }
    return List.copyOf(spans);
  }

  /** The envelopes of the grant's windows in a range. */
  List<KeyEnvelope> envelopes(TickRange range) {
    List<KeyEnvelope> envelopes = new ArrayList<>();
    for (int epoch = 0; epoch <= stream.state().lastEpoch(); epoch++) {
      TickRange part = partIn(epoch, range);
      for (Column column : part.isEmpty() ? List.<Column>of() : columnsOf(epoch)) {
        ColumnSecrets secrets = secrets(epoch, column);
        Bytes id = column.id();
        for (long tick = part.from(); tick < part.until(); tick += grant.resolution()) {
          envelopes.add(
              new KeyEnvelope(epoch, id, tick, secrets.envelope(grant.resolution(), tick)));
        }
      }
    }
    return envelopes;
  }

  /** A window across a change of devices is left out: its two parts would be finer than granted. */
  private TickRange partIn(int epoch, TickRange range) {
    List<StreamState.Epoch> all = stream.state().epochs();
    long end = epoch + 1 < all.size() ? all.get(epoch + 1).fromTick() : TickRange.END;
    return new TickRange(all.get(epoch).fromTick(), end)
        .within(range)
        .wholeWindows(grant.resolution());
  }

  private GrantKeys.OfEpoch keysOf(int epoch, TickRange part) {
    Schema schema = schemas.of(stream.state(), epoch);
    boolean byTick = grant.resolution() == 1;
    List<GrantKeys.OfColumn> columns = new ArrayList<>();
    for (Column column : columnsOf(epoch)) {
      ColumnSecrets secrets = secrets(epoch, column);
      columns.add(
          new GrantKeys.OfColumn(
              column.id(),
              byTick
                  ? secrets.cover(part.from(), part.until())
                  : secrets.windowCover(grant.resolution(), part.from(), part.until()),
              byTick ? secrets.closing(part.until()) : null,
              schema.integrity() ? secrets.multiplierKey() : null));
    }
    Map<String, List<Secret>> payloads = new TreeMap<>();
    StreamState.Epoch device = stream.state().epochs().get(epoch);
    for (String name : rawAttributesOf(epoch)) {
      Bytes definition = RawEvents.treeDefinition(schema.attribute(name).orElseThrow());
      List<Bytes> cover =
          PayloadCipher.create(device.master(), stream.name(), definition)
              .cover(part.from(), part.until());
      payloads.put(name, cover.stream().map(key -> Secret.of(key.toArray())).toList());
    }
    return new GrantKeys.OfEpoch(epoch, part, schema.integrity(), columns, payloads);
  }

  private List<String> attributesOf(int epoch) {
    Schema schema = schemas.of(stream.state(), epoch);
    return grant.attributes().stream().filter(name -> schema.attribute(name).isPresent()).toList();
  }

  private List<String> rawAttributesOf(int epoch) {
    List<String> sent = stream.state().epochs().get(epoch).rawAttributes();
    return grant.raw() ? grant.attributes().stream().filter(sent::contains).toList() : List.of();
  }

  private List<Column> columnsOf(int epoch) {
    return schemas.of(stream.state(), epoch).columnsOf(grant.attributes());
  }

  private ColumnSecrets secrets(int epoch, Column column) {
    return new ColumnSecrets(
        stream.state().epochs().get(epoch).master(),
        stream.name(),
        new ColumnSpec(column.definition(), column.width()),
        schemas.of(stream.state(), epoch).skipTicks());
  }
}
