/**
 * Moves an owner from one ledger to another, with its streams, spending and grants. See
 * docs/controller.md.
 */
package io.zeph.controller.internal.move;
