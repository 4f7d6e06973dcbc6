package io.zeph.party.internal.ledger;

import java.util.List;
import java.util.Set;

/**
 * The tables that one role keeps in a ledger.
 *
 * @param migrations the SQL that leads to version 1, then to version 2, and so on. A released step
 *     never changes. The list may end before the ledger's newest version.
 * @param local the tables that a restore may lose, since the transformer sends their content again
 *     or can do without it. All others are written to the journal.
 */
public record TableSet(List<List<String>> migrations, Set<String> local) {}
