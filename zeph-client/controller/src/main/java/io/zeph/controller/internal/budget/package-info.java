/**
 * What each owner has released, from which spent time and spent privacy budgets follow. See "The
 * ledger" in docs/controller.md.
 */
package io.zeph.controller.internal.budget;
