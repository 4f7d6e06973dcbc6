/**
 * {@code zeph init}: looks at a file of readings, and drafts a schema, a policy and a query for it.
 * See docs/tutorial.md.
 */
package io.zeph.cli.internal.init;
