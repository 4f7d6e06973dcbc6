package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/** An encoded {@link Annotation} and its controller's signature. */
public record SignedAnnotation(Bytes body, Bytes signature) {
  public static final Format<SignedAnnotation> FORMAT =
      Format.of(FormatId.ANNOTATION, SignedAnnotation.class);
  public static final String LABEL = "zeph/v1/annotation";

  public Annotation annotation() {
    return Annotation.FORMAT.decode(body.toArray());
  }
}
