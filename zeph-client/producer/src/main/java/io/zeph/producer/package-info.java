/**
 * The SDK that devices and applications embed to send encrypted readings. Start at {@link
 * io.zeph.producer.ZephProducer}.
 */
package io.zeph.producer;
