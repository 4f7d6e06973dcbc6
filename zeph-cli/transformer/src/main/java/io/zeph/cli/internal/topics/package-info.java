/**
 * The command {@code topics}, which creates and checks a deployment's topics and lists their ACLs.
 * See docs/operations.md.
 */
package io.zeph.cli.internal.topics;
