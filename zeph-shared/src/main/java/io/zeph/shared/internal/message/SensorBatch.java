package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/**
 * What a sensor sends when a batch has ended. It has an HMAC tag under the epoch's ingest key, so a
 * stranger's sensor cannot take a stream's place.
 *
 * @param certificate the sensor's
 */
public record SensorBatch(String stream, int epoch, Bytes certificate, SealedBatch batch) {
  public static final Format<SensorBatch> FORMAT =
      Format.of(FormatId.SENSOR_BATCH, SensorBatch.class);
}
