/** Result rows whose values only one recipient can decrypt. See docs/recipients.md. */
package io.zeph.query.internal.sealed;
