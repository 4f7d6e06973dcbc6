package io.zeph.cli.internal.identity;

import io.zeph.crypto.internal.identity.Role;
import picocli.CommandLine.Option;

/** The options that name the subject of a certificate. */
final class SubjectOptions {
  @Option(
      names = "--role",
      required = true,
      paramLabel = "ROLE",
      description = "owner, device, sensor, service or trustee.")
  Role role = Role.OWNER;

  @Option(names = "--name", required = true, paramLabel = "NAME", description = "The party's id.")
  String name = "";
}
