/**
 * What a trustee has under every protocol: its keys, its plans, and the record of what it has
 * answered. See "Running a trustee" in docs/trustees.md.
 */
package io.zeph.controller.internal.trustee.core;
