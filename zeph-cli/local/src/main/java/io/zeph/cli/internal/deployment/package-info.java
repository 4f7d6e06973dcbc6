/**
 * Every party of a deployment in one process, with its keys and state in one folder. See
 * docs/replay.md.
 */
package io.zeph.cli.internal.deployment;
