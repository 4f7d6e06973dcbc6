/** What an owner allows for each attribute of a stream. See docs/policies.md. */
package io.zeph.shared.internal.policy;
