/**
 * Reads and writes policies as YAML, and holds them to what a schema offers. See docs/policies.md.
 */
package io.zeph.shared.internal.policyfile;
