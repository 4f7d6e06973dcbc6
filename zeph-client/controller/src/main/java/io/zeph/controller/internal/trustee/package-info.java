/**
 * Assembles a trustee, and chooses its strategy for each protocol. This package and those below it
 * use nothing of the controller. See docs/trustees.md.
 */
package io.zeph.controller.internal.trustee;
