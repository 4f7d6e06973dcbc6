/**
 * What every daemon does: common settings, waiting for Kafka, metrics and an orderly stop. See
 * docs/operations.md.
 */
package io.zeph.cli.internal.daemon;
