/**
 * {@code zeph demo}: generated homes on a local deployment, either as a narrated run or behind both
 * web pages. See "Try them" in docs/pages.md.
 */
package io.zeph.cli.internal.demo;
