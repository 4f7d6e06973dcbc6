/**
 * The commands {@code history}, {@code grant} and {@code retention}, and the controller's routes
 * behind them. See docs/history.md.
 */
package io.zeph.cli.internal.history;
