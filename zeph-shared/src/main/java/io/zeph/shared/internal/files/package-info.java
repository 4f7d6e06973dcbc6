/** Private folders and files, and atomic, durable writes. See "Backups" in docs/operations.md. */
package io.zeph.shared.internal.files;
