/** The exceptions that every part of Zeph throws. See docs/architecture.md. */
package io.zeph.shared;
