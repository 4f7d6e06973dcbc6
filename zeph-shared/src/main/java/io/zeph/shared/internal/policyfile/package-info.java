/**
 * Reads and writes policies as YAML, and checks them against what a schema offers. See
 * docs/policies.md.
 */
package io.zeph.shared.internal.policyfile;
