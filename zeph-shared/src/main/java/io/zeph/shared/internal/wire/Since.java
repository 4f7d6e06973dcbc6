package io.zeph.shared.internal.wire;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an enum's constant, or a sealed interface's variant, that earlier format versions lack.
 * They are numbered by position, so new ones go at the end.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD})
public @interface Since {
  int value();
}
