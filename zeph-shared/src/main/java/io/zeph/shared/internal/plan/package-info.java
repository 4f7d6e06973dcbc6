/**
 * A {@code Plan} says what a query decrypts, and {@code PolicyCheck} whether a policy allows that.
 * The planner and each controller run the same checks.
 *
 * <p>A "word" is one 64-bit number, and a "row" is one total of the decrypted vector, not a row of
 * results. See "Plans" and "Small cells" in docs/protocol.md.
 */
package io.zeph.shared.internal.plan;
