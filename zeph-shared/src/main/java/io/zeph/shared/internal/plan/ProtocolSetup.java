package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Protocol;
import java.util.Optional;

/**
 * A plan's protocol, with what only that protocol needs. A plan of a single stream's totals, or of
 * public attributes, is {@link Pairwise}: its controllers answer by themselves.
 */
public sealed interface ProtocolSetup {
  Pairwise PAIRWISE = new Pairwise();

  /** A method for each variant, since Java 17 cannot switch over a sealed type. */
  interface Cases<R> {
    R pairwise();

    R trustees(Trustees setup);

    R twoServer(TwoServer setup);

    R proved(Proved setup);
  }

  Protocol protocol();

  <R> R match(Cases<R> cases);

  /**
   * The trustees or the light server, for checks that hold for any third party. It does not tell
   * the protocol.
   */
  Optional<Committee> thirdParties();

  record Pairwise() implements ProtocolSetup {
    @Override
    public Protocol protocol() {
      return Protocol.PAIRWISE;
    }

    @Override
    public <R> R match(Cases<R> cases) {
      return cases.pairwise();
    }

    @Override
    public Optional<Committee> thirdParties() {
      return Optional.empty();
    }
  }

  record Trustees(Committee committee) implements ProtocolSetup {
    @Override
    public Protocol protocol() {
      return Protocol.TRUSTEES;
    }

    @Override
    public <R> R match(Cases<R> cases) {
      return cases.trustees(this);
    }

    @Override
    public Optional<Committee> thirdParties() {
      return Optional.of(committee);
    }
  }

  /**
   * Devices send proved reports, and no controller takes part.
   *
   * @param committee the light server
   * @param schemaYaml a version of the schema with every reported column. A column's id is the hash
   *     of its definition, so the text need not be trusted.
   */
  record TwoServer(Committee committee, String schemaYaml) implements ProtocolSetup {
    @Override
    public Protocol protocol() {
      return Protocol.TWO_SERVER;
    }

    @Override
    public <R> R match(Cases<R> cases) {
      return cases.twoServer(this);
    }

    @Override
    public Optional<Committee> thirdParties() {
      return Optional.of(committee);
    }
  }

  /**
   * The stream's controller proves a function's outputs.
   *
   * @param verifier names the constraints and keys that the transformer will verify with. A
   *     controller that has others refuses, before it spends a window on a useless proof.
   */
  record Proved(Bytes verifier) implements ProtocolSetup {
    @Override
    public Protocol protocol() {
      return Protocol.PROVED;
    }

    @Override
    public <R> R match(Cases<R> cases) {
      return cases.proved(this);
    }

    @Override
    public Optional<Committee> thirdParties() {
      return Optional.empty();
    }
  }
}
