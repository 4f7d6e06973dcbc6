/**
 * Owners, their streams, keys, policies and schemas, and the signed annotations that announce them.
 * See "Changing a policy" and "Secrets and erasure" in docs/controller.md.
 */
package io.zeph.controller.internal.owner;
