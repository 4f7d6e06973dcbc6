/**
 * The SDK that devices and applications embed to send encrypted readings. Start at {@link
 * io.zeph.producer.ZephProducer}. See docs/producer.md.
 */
package io.zeph.producer;
