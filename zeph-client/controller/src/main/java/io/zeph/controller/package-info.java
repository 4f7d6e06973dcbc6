/** The privacy controller as a library. Start from {@link io.zeph.controller.PrivacyController}. */
package io.zeph.controller;
