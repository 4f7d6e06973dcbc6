package io.zeph.reader.internal;

import io.zeph.reader.Missing;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * One window of one stream, decrypted.
 *
 * @param values the columns that were asked for, joined, over all time that is not missing
 * @param verified whether homomorphic MACs vouch for these values
 */
public record DecryptedWindow(
    Window window, Words values, List<Missing> missing, boolean verified) {}
