/**
 * Each owner's history of consent and releases, as a hash chain that can be exported and checked
 * offline. See docs/audit.md.
 */
package io.zeph.controller.internal.audit;
