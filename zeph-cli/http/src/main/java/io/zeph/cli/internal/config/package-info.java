/**
 * Reads settings from YAML and the environment, and reads and writes small files such as keys. See
 * docs/operations.md.
 */
package io.zeph.cli.internal.config;
