/**
 * The privacy controller as a library. Start from {@link io.zeph.controller.PrivacyController}. See
 * docs/controller.md.
 */
package io.zeph.controller;
