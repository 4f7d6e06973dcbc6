/** The exceptions and the few types that all parts of Zeph share. See docs/architecture.md. */
package io.zeph.shared;
