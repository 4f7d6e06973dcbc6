/**
 * The controller and trustee daemons: their HTTP routes and JSON, and the commands that call them.
 * See docs/operations.md, and docs/pages.md for the privacy page that the controller serves.
 */
package io.zeph.cli.internal.controller;
