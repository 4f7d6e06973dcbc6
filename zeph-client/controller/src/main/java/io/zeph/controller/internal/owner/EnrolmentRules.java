package io.zeph.controller.internal.owner;

import io.zeph.controller.Enrolment;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a protocol needs when a stream is enrolled, or its policy or device changes. One policy can
 * mix protocols, and an old device can outlast its policy, so most methods are called for every
 * protocol and every stream.
 */
public interface EnrolmentRules {
  /** For a protocol that needs nothing. */
  EnrolmentRules NONE = new EnrolmentRules() {};

  /**
   * A device that is about to get credentials.
   *
   * @param earlier the stream's devices so far
   */
  record NewDevice(
      HostedOwner owner,
      String stream,
      List<StreamState.Epoch> earlier,
      Schema schema,
      Policy policy) {}

  /**
   * Throws {@link InvalidInputException} if a policy that chooses this protocol cannot work.
   *
   * @param source what error messages call the policy
   */
  default void checkPolicy(String source, Policy policy) {}

  /** Adds what the device needs for this protocol, or throws {@link InvalidInputException}. */
  default StreamState.Epoch equip(NewDevice device, StreamState.Epoch epoch) {
    return epoch;
  }

  /** Notes in a stream's state that its newest device is being replaced. */
  default StreamState retireDevice(OwnedStream stream, StreamState state) {
    return state;
  }

  /** Checks streams that are enrolled together against each other. */
  default void checkBatch(List<Enrolment> enrolments, List<StreamState> states) {}

  /** Whether the policy asks for something that the newest device was not equipped for. */
  default boolean needsNewCredentials(StreamState state) {
    return false;
  }

  /** What the stream's annotation tells a third party about one of its devices. */
  default Optional<Registration> registration(OwnedStream stream, int epoch) {
    return Optional.empty();
  }

  /** Has those streams announced again whose annotations would otherwise run out. */
  default void renewDue(Consumer<OwnedStream> announce) {}

  /** False if totals open without the controller, which then sees neither queries nor charges. */
  default boolean isAnsweredByController() {
    return true;
  }
}
