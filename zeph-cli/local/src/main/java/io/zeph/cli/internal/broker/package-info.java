/** A single Kafka node in this process, for trials, replays and tests. See docs/deployment.md. */
package io.zeph.cli.internal.broker;
