package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * The public inputs of one period.
 *
 * @param context a hash of version, deployment, stream, period, the function's hash and the
 *     batches' headers, for the transcript
 * @param parameters by name; a number is a list of one, and a table is its rows in turn
 * @param localSeconds for each tick of the period, its start in seconds since 1970 on the local
 *     clock. The period is made of whole batches.
 * @param present for each input, the ticks that have a reading
 * @param commitments for each input, one for each batch; empty where nothing is proved or verified
 */
@SuppressWarnings("ArrayRecordComponent")
public record Instance(
    Bytes context,
    Map<String, List<Long>> parameters,
    long[] localSeconds,
    List<BitSet> present,
    List<List<Bytes>> commitments) {}
