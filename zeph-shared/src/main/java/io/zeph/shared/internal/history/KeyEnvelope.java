package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.WireName;

/**
 * The keys that decrypt one column's sum over one window, encrypted so that only a grant of that
 * window's resolution opens them. The window starts at {@code tick}.
 */
@WireName("Envelope")
public record KeyEnvelope(int epoch, Bytes column, long tick, Bytes sealed) {}
