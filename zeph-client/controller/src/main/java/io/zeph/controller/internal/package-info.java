/**
 * Assembles a controller from the packages below, and chooses its strategy for each protocol. Start
 * with {@code ControllerRuntime}, whose table shows the states of a window. See docs/controller.md.
 */
package io.zeph.controller.internal;
