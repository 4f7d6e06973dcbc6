/** {@code zeph produce}: sends one stream's readings as a device does. See docs/producer.md. */
package io.zeph.cli.internal.produce;
