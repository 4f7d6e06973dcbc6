/**
 * Reads YAML within fixed limits, and keeps each value's line for error messages. See
 * docs/schemas.md.
 */
package io.zeph.shared.internal.yaml;
