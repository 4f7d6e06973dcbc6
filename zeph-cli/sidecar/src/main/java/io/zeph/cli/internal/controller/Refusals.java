package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.controller.FleetResult;
import java.util.function.Function;

/** Gives the library's refusals of items the API's error codes. */
final class Refusals {
  private Refusals() {}

  static <T, R> R either(
      FleetResult<T> result, Function<T, R> done, Function<Batch.Failure, R> refused) {
    if (result instanceof FleetResult.Done<T> success) {
      return done.apply(success.value());
    }
    FleetResult.Refused<T> refusal = (FleetResult.Refused<T>) result;
    ErrorCode code =
        switch (refusal.reason()) {
          case INVALID -> ErrorCode.INVALID_INPUT;
          case NOT_FOUND -> ErrorCode.NOT_FOUND;
          case CONFLICT -> ErrorCode.CONFLICT;
          case UNTRUSTED_DEVICE -> ErrorCode.UNTRUSTED_DEVICE;
        };
    return refused.apply(new Batch.Failure(code, refusal.message()));
  }

  static <T> T orThrow(FleetResult<T> result) {
    return either(
        result,
        value -> value,
        failure -> {
          throw failure.toException();
        });
  }
}
