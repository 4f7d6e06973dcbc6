package io.zeph.server.internal.coordinator;

import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.message.Withheld;

/** How a {@link Round} has ended. {@link Outcomes} decides what becomes of its window. */
sealed interface Ending {
  record Released(RowPart part) implements Ending {}

  /** The keys to a public stream's readings have gone to its shard, which writes the rows. */
  record Revealed() implements Ending {}

  /** No set was fixed, so nothing was spent that a later run could not use. */
  record Unfixed(Withheld reason) implements Ending {}

  /** The fixed set still lacks an answer, and can open once that comes. */
  record Unanswered(Withheld reason) implements Ending {}

  /** The fixed set can never open. */
  record Failed(Withheld reason) implements Ending {}
}
