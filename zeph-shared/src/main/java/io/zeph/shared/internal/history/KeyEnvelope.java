package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.WireName;

/** The sealed border keys of one column, for the window of a resolution that starts at a tick. */
@WireName("Envelope")
public record KeyEnvelope(int epoch, Bytes column, long tick, Bytes sealed) {}
