package io.zeph.server.internal.explain;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.plan.Window;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Reads earlier launches' rows for one EXPLAIN. If they are too many, or may not be read, it gives
 * none, and the forecast says that the launch may have spent its time.
 */
public final class ResultScan implements RowSource {
  private static final long MAX_OFFSETS = 200_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(100);

  /** For clocks that differ, and rows whose tokens were due when their query ended. */
  private static final long MARGIN_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final ObjectMapper JSON = new ObjectMapper();

  private record Request(long launch, long sinceMillis) {}

  private final Map<String, Object> kafka;
  private final ServiceContext service;
  private final Catalog catalog;
  private final Map<Request, WindowOutcomes> known = new HashMap<>();
  private long offsetsLeft = MAX_OFFSETS;

  /** For what follows finished launches, so that it does not crowd out the next one's own rows. */
  private long lateOffsetsLeft = MAX_OFFSETS;

  private long nanosLeft = TIMEOUT.toNanos();

  public ResultScan(Map<String, Object> kafka, ServiceContext service, Catalog catalog) {
    this.kafka = kafka;
    this.service = service;
    this.catalog = catalog;
  }

  @Override
  public WindowOutcomes of(CatalogEntry.Query launch, long sinceMillis) {
    long since = Math.max(launch.launch(), sinceMillis);
    return known.computeIfAbsent(
        new Request(launch.launch(), since),
        unused -> nanosLeft > 0 ? scan(launch, since) : new WindowOutcomes());
  }

  private WindowOutcomes scan(CatalogEntry.Query launch, long sinceMillis) {
    BoundQuery query = service.queries().bind(launch.source());
    String topic = ServerOutbox.resultTopic(service.topics(), launch.name(), query);
    long deadline = System.nanoTime() + nanosLeft;
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(
            ServerClients.reader(kafka), new StringDeserializer(), new ByteArrayDeserializer())) {
      Rows rows = new Rows(launch, query);
      for (int number = consumer.partitionsFor(topic).size() - 1; number >= 0; number--) {
        TopicPartition partition = new TopicPartition(topic, number);
        consumer.assign(List.of(partition));
        long end = Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        long from = offsetAt(consumer, partition, Math.max(0, sinceMillis - MARGIN_MILLIS), end);
        long until =
            catalog
                .endOf(launch)
                .map(ended -> offsetAt(consumer, partition, ended.atMillis() + MARGIN_MILLIS, end))
                .orElse(end);
        if (until - from > offsetsLeft) {
          return new WindowOutcomes();
        }
        offsetsLeft -= Math.max(0, until - from);
        if (hasFinished(launch)) {
          // Its windows can recover until its name passes to another launch.
          long last =
              nextLaunch(launch)
                  .map(next -> offsetAt(consumer, partition, next + MARGIN_MILLIS, end))
                  .orElse(end);
          long more = Math.max(0, last - Math.max(from, until));
          if (more > lateOffsetsLeft) {
            rows.windows.markIncomplete();
          } else {
            lateOffsetsLeft -= more;
            until = Math.max(until, last);
          }
        }
        consumer.seek(partition, from);
        while (consumer.position(partition) < until) {
          if (System.nanoTime() - deadline > 0) {
            return new WindowOutcomes();
          }
          consumer.poll(POLL).forEach(rows::add);
        }
      }
      return rows.windows;
    } catch (TopicAuthorizationException e) {
      return new WindowOutcomes();
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    } finally {
      nanosLeft = deadline - System.nanoTime();
    }
  }

  /** Even if it was terminated afterwards, since the catalog keeps only its first end. */
  private boolean hasFinished(CatalogEntry.Query launch) {
    return catalog
        .endOf(launch)
        .filter(end -> end.query().state() == CatalogEntry.State.FINISHED)
        .isPresent();
  }

  private Optional<Long> nextLaunch(CatalogEntry.Query launch) {
    return catalog.launches(launch.name()).stream()
        .map(CatalogEntry.Query::launch)
        .filter(other -> other > launch.launch())
        .min(Long::compare);
  }

  private static long offsetAt(
      KafkaConsumer<String, byte[]> consumer, TopicPartition partition, long millis, long end) {
    OffsetAndTimestamp found = consumer.offsetsForTimes(Map.of(partition, millis)).get(partition);
    return found == null ? end : Math.min(end, found.offset());
  }

  /** Picks one launch's rows out of a topic that others can write to as well. */
  private static final class Rows {
    final WindowOutcomes windows = new WindowOutcomes();
    private final byte[] launch;
    private final BoundQuery query;
    private final BinaryMessageDecoder<GenericRecord> avro;

    Rows(CatalogEntry.Query launch, BoundQuery query) {
      this.launch = Long.toString(launch.launch()).getBytes(StandardCharsets.UTF_8);
      this.query = query;
      this.avro = new BinaryMessageDecoder<>(new GenericData(), query.projection().avroSchema());
    }

    void add(ConsumerRecord<String, byte[]> record) {
      Header header = record.headers().lastHeader(ServerOutbox.LAUNCH_HEADER);
      if (header == null || !Arrays.equals(launch, header.value()) || record.value() == null) {
        return;
      }
      try {
        switch (query.format()) {
          case JSON -> add(JSON.readTree(record.value()));
          case AVRO -> add(avro.decode(record.value()));
        }
      } catch (IOException | AvroRuntimeException | DateTimeParseException e) {
        // It is no window's row.
      }
    }

    private void add(JsonNode row) {
      windows.add(
          query,
          new Window(millis(row.path(Row.WINDOW_START)), millis(row.path(Row.WINDOW_END))),
          name -> row.path(name).asText(null));
    }

    private void add(GenericRecord row) {
      if (row.get(Row.WINDOW_START) instanceof Long start
          && row.get(Row.WINDOW_END) instanceof Long end) {
        // Avro may have rewritten a name, but keeps the order.
        List<String> fields = query.projection().fields();
        windows.add(
            query,
            new Window(start, end),
            name -> Objects.toString(row.get(fields.indexOf(name)), null));
      }
    }

    private static long millis(JsonNode time) {
      return Instant.parse(time.asText()).toEpochMilli();
    }
  }
}
