package io.zeph.shared.internal.wire;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record whose fields differ from those that a release stored. Every format that holds the
 * record, however deep, gets the new version and still reads the old.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Changed {
  /** The first format version with this record's fields. */
  int in();

  /** The fields before that. It has this annotation too if it was not the first layout. */
  Class<? extends Frozen<?>> was();
}
