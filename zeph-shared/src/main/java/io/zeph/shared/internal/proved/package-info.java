/**
 * What sensor, controller, transformer and a receipt's reader must agree on for a proved function.
 * See docs/proved.md.
 */
package io.zeph.shared.internal.proved;
