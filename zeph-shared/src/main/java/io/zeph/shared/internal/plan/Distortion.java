package io.zeph.shared.internal.plan;

/** A shift or perturbation of an attribute's sum, in encoded units, that a token carries. */
public record Distortion(String attribute, long shift, long perturb) {}
