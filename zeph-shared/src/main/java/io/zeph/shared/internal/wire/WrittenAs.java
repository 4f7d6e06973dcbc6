package io.zeph.shared.internal.wire;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record whose bytes follow the fields of another, so that its own can be what suits the
 * code. The other record has a constructor that takes the marked one.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface WrittenAs {
  Class<? extends Frozen<?>> value();
}
