package io.zeph.cli.internal.terminal;

import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/**
 * A subcommand that is made only if the arguments name it. Reading every command's options takes
 * longer than most commands run.
 */
public final class Subcommand {
  private final CommandSpec outline;
  private final Supplier<?> factory;

  private Subcommand(CommandSpec outline, Supplier<?> factory) {
    this.outline = outline;
    this.factory = factory;
  }

  /** A command whose class is annotated for picocli. */
  public static <T> Subcommand of(Class<T> type, Supplier<T> factory) {
    Command about = Objects.requireNonNull(type.getAnnotation(Command.class));
    CommandSpec outline = CommandSpec.create().name(about.name());
    outline.usageMessage().description(about.description());
    return new Subcommand(outline, factory);
  }

  /** A command that the help does not list, and that refuses whatever arguments it gets. */
  public static Subcommand refusing(String name, InvalidInputException refusal) {
    Runnable refuse =
        () -> {
          throw refusal;
        };
    CommandSpec spec = CommandSpec.wrapWithoutInspection(refuse).name(name);
    spec.usageMessage().hidden(true).description(refusal.getMessage());
    return new Subcommand(spec, () -> new CommandLine(spec).setUnmatchedArgumentsAllowed(true));
  }

  /** Adds the command, or else as much of it as the list of commands shows. */
  void addTo(CommandLine parser, List<String> args) {
    parser.addSubcommand(outline.name(), args.contains(outline.name()) ? factory.get() : outline);
  }
}
