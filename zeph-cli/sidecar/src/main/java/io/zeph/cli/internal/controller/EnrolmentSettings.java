package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.controller.DeviceMakers;
import io.zeph.controller.PolicyText;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.revocation.RevocationFile;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a controller's operator lets enrollers rely on.
 *
 * @param issuer null without an issuer service
 * @param policies by name, all that an enroller may give a new stream
 */
public record EnrolmentSettings(
    @Nullable IssuerClient issuer, DeviceMakers makers, Map<String, PolicyText> policies) {
  public static final EnrolmentSettings NONE =
      new EnrolmentSettings(null, DeviceMakers.NONE, Map.of());

  static final Setting<Path> MAKERS = Setting.path("enrolment.makers");
  static final Setting<Path> POLICIES = Setting.path("enrolment.policies");

  private static final Pattern POLICY_FILE = Pattern.compile("([^.].*)\\.ya?ml");

  static EnrolmentSettings of(Settings settings) {
    return new EnrolmentSettings(
        IssuerClient.of(settings).orElse(null),
        settings.find(MAKERS).map(EnrolmentSettings::makersIn).orElse(DeviceMakers.NONE),
        settings.find(POLICIES).map(EnrolmentSettings::policiesIn).orElse(Map.of()));
  }

  private static DeviceMakers makersIn(Path file) {
    String pem = RevocationFile.read(file);
    try {
      return DeviceMakers.of(pem);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
  }

  private static Map<String, PolicyText> policiesIn(Path folder) {
    Map<String, PolicyText> policies = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Matcher name = POLICY_FILE.matcher(file.getFileName().toString());
        if (name.matches()) {
          PolicyText text = PolicyText.of(name.group(), TextFiles.read(file)).asTemplate();
          if (policies.put(name.group(1), text) != null) {
            throw new InvalidInputException(folder + ": two policies are named " + name.group(1));
          }
        }
      }
    } catch (IOException e) {
      throw new InvalidInputException(folder + ": expected a folder of policies that can be read");
    }
    return policies;
  }
}
