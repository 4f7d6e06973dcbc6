package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;

/** The sealed border keys of one column, for the window of a resolution that starts at a tick. */
public record Envelope(int epoch, Bytes column, long tick, Bytes sealed) {}
