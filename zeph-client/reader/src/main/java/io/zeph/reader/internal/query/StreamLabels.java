package io.zeph.reader.internal.query;

import io.zeph.reader.internal.StreamReader;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A stream's id and its metadata of some time, which WHERE and GROUP BY go by. */
record StreamLabels(Condition where) {
  /** Empty if the WHERE clause leaves the stream out at that time. */
  Optional<Map<String, String>> ifSelected(StreamReader stream, long millis) {
    return Optional.of(at(stream, millis)).filter(labels -> where.matches(stream.id(), labels));
  }

  static Map<String, String> at(StreamReader stream, long millis) {
    Map<String, String> labels = new HashMap<>(stream.metadataAt(millis));
    labels.put(MetadataAttribute.STREAM_ID, stream.id());
    return labels;
  }
}
