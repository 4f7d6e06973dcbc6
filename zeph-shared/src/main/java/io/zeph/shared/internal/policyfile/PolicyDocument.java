package io.zeph.shared.internal.policyfile;

import io.zeph.shared.internal.policy.Policy;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A policy file: the owner's choices, and whatever else it says about the stream.
 *
 * @param metadata canonical values; required ones may be lacking, for the caller to supply
 * @param stream the stream's id, if the file names it
 * @param owner the owner's id, if the file names it
 */
public record PolicyDocument(
    Policy policy, Map<String, String> metadata, @Nullable String stream, @Nullable String owner) {
  public PolicyDocument {
    metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
  }
}
