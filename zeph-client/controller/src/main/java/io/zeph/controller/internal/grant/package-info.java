/**
 * What owners do with their streams' history: grants, passes and retention. It derives the keys
 * that a reader gets, and signs the commands for the transformer. See docs/history.md.
 */
package io.zeph.controller.internal.grant;
