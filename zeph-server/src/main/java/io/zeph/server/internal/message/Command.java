package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import java.util.List;

/** The policy manager's input. Each {@code id} is answered with an outcome in the catalog. */
public sealed interface Command
    permits Command.RegisterSchema,
        Command.Launch,
        Command.Terminate,
        Command.Annotate,
        Command.Republish,
        Command.Finished,
        Command.Register,
        Command.Revocations,
        Command.Lost,
        Command.Retry,
        Command.PlanRepair,
        Command.CaughtUp,
        Command.Erased {

  Format<Command> FORMAT = Format.of(FormatId.COMMAND, Command.class);

  record RegisterSchema(String id, String yaml) implements Command {}

  record Launch(String id, String name, QuerySource source, Period period) implements Command {}

  record Terminate(String id, String name) implements Command {}

  /** An annotation that a shard has verified. */
  record Annotate(SignedAnnotation signed) implements Command {}

  /** A controller has lost a plan, so its group needs a new generation. */
  record Republish(String route, Bytes plan) implements Command {}

  /** A group has written the row of its last window. */
  record Finished(String route) implements Command {}

  /** A light server's receipt that a coordinator has verified. */
  record Register(KeyReceipt receipt) implements Command {}

  /** A part of a revocation list that another machine has verified, or a party's wish for all. */
  @Since(2)
  record Revocations(Notice notice) implements Command {}

  /** Kafka deleted some of a machine's input before it was read. */
  @Since(2)
  record Lost(int partition) implements Command {}

  /** Runs each window of a period again that has no released row. */
  @Since(2)
  record Retry(String id, String name, Period period) implements Command {}

  /** A coordinator asks for a repair with these streams, or without any for the whole group's. */
  @Since(2)
  record PlanRepair(Repair repair, List<String> streams) implements Command {}

  /** A group has fixed or withheld all its past windows. */
  @Since(2)
  record CaughtUp(String route) implements Command {}

  /** Answers a {@link ToShard.Listed}. */
  @Since(2)
  record Erased(List<String> streams) implements Command {}
}
