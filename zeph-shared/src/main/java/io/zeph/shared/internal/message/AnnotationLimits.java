package io.zeph.shared.internal.message;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How much a controller may announce. It checks before it agrees, and the transformer again. */
public final class AnnotationLimits {
  /** The catalog is held in memory, which one certificate must not be able to fill. */
  public static final int MAX_STREAMS_PER_OWNER = 10_000;

  private static final int MAX_BODY_BYTES = 256 * 1024;

  /** Metadata is repeated in plans and rows, which must fit a message. */
  private static final int MAX_METADATA_LENGTH = 20_000;

  private AnnotationLimits() {}

  /** The first limit that an annotation with a body of this length passes, in words. */
  public static Optional<String> excess(Annotation annotation, int bodyBytes) {
    return Stream.concat(
            Stream.of(annotation.metadata()),
            annotation.formerMetadata().stream().map(FormerMetadata::values))
        .flatMap(values -> excess(values).stream())
        .findFirst()
        .or(
            () ->
                over(
                    annotation.formerMetadata().size(),
                    FormerMetadata.MAX_PER_STREAM,
                    "changes of metadata"))
        .or(() -> over(annotation.epochs().size(), Annotation.MAX_EPOCHS, "devices"))
        .or(
            () ->
                over(
                    annotation.registrations().size(),
                    Registration.MAX_PER_STREAM,
                    "two-server devices"))
        .or(
            () ->
                over(bodyBytes, MAX_BODY_BYTES, "bytes of devices, columns, policy and metadata"));
  }

  public static Optional<String> excess(Map<String, String> metadata) {
    long length =
        metadata.entrySet().stream()
            .mapToLong(each -> 1L + each.getKey().length() + each.getValue().length())
            .sum();
    return over(length, MAX_METADATA_LENGTH, "characters of metadata, with its names");
  }

  private static Optional<String> over(long count, int limit, String what) {
    return count <= limit
        ? Optional.empty()
        : Optional.of(
            String.format(Locale.ROOT, "%,d %s, and the limit is %,d", count, what, limit));
  }
}
