package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.BorderKey;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A grant's contents, which are encrypted for the grantee: the keys of each epoch in its range, and
 * the schema and metadata needed to read the values.
 *
 * @param formerMetadata what was in force since the range's start, oldest first
 */
@Changed(in = 2, was = GrantKeys.GrantKeysV1.class)
public record GrantKeys(
    String schemaYaml,
    Map<String, String> metadata,
    List<OfEpoch> epochs,
    List<FormerMetadata> formerMetadata) {
  public static final Format<GrantKeys> FORMAT = Format.of(FormatId.GRANT_KEYS, GrantKeys.class);
  public static final String LABEL = "zeph/v1/grant-keys";

  record GrantKeysV1(String schemaYaml, Map<String, String> metadata, List<OfEpoch> epochs)
      implements Frozen<GrantKeys> {
    @Override
    public GrantKeys upgrade() {
      return new GrantKeys(schemaYaml, metadata, epochs);
    }
  }

  /** For a stream whose metadata has not changed. */
  public GrantKeys(String schemaYaml, Map<String, String> metadata, List<OfEpoch> epochs) {
    this(schemaYaml, metadata, epochs, List.of());
  }

  /** The keys of one master secret, for the part of the range in which it counts. */
  public record OfEpoch(
      int number,
      TickRange range,
      boolean integrity,
      List<OfColumn> columns,
      Map<String, List<Secret>> payloadCovers) {}

  /**
   * One column's keys.
   *
   * @param cover of the range's ticks or, at a coarser resolution, of its windows' envelopes
   * @param closing the range's last border; null at a coarser resolution
   * @param multipliers null without integrity
   */
  public record OfColumn(
      Bytes column,
      List<Secret> cover,
      @Nullable BorderKey closing,
      @Nullable Secret multipliers) {}
}
