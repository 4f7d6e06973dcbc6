package io.zeph.shared.internal.wire;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the constant that stands for the codes of later releases, so that its enum can grow without
 * a new format version. It suits reasons, and never a code that decides what is allowed.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Unknown {}
