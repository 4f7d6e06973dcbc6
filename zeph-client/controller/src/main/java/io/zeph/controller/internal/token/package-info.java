/**
 * What all protocols share on the way from a request to a token: authenticating the request,
 * reserving time and budget, and a stream's keys. See "What it checks" in docs/controller.md.
 */
package io.zeph.controller.internal.token;
