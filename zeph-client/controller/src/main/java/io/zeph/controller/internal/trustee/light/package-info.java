/**
 * A trustee as the light server, which opens the total of the devices' own reports. See
 * docs/two-server.md.
 */
package io.zeph.controller.internal.trustee.light;
