package io.zeph.tests.world;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.internal.message.Credentials;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The steps by which an owner leaves one host for another, on which it is created and certified at
 * once.
 */
public final class OwnerMove {
  private final World world;
  private final String owner;
  private final ControllerNode to;
  private final Bytes certificate;

  public OwnerMove(World world, String owner, ControllerNode to) {
    this.world = world;
    this.owner = owner;
    this.to = to;
    String request =
        to.host().change(world.now(), registry -> registry.createOwners(List.of(owner))).get(owner);
    certificate =
        world.issuer().issue(request, Role.OWNER, Instant.EPOCH, Authority.END_OF_VALIDITY);
    to.host()
        .apply(world.now(), registry -> registry.installCertificates(Map.of(owner, certificate)));
  }

  public Bytes certificate() {
    return certificate;
  }

  public String exportFrom(ControllerNode from) {
    String file =
        from.host().change(world.now(), registry -> registry.exportOwner(owner, certificate));
    world.settle();
    return file;
  }

  /** Returns the device of the owner's first stream, whose chain starts at the border. */
  public Device importAt(String file, long borderMillis) {
    List<Credentials> all =
        to.host()
            .change(
                world.now(),
                registry -> registry.importOwner(owner, file, Instant.ofEpochMilli(borderMillis)));
    world.settle();
    Device device = world.deviceFor(all.get(0), to);
    device.startNewChain(borderMillis);
    return device;
  }
}
