/**
 * What a two-server device reports, and the rules by which a report is valid. See
 * docs/two-server.md.
 */
package io.zeph.shared.internal.report;
