package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Batch;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.InvalidInputException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the issuer service and its clients agree on. */
public final class IssuerApi {
  static final String CERTIFICATES = "/v1/certificates";
  static final String RENEWALS = "/v1/renewals";
  static final String REVOCATIONS = "/v1/revocations";

  private IssuerApi() {}

  /** A certificate request in PEM, and the ID token of the person whom it is for. */
  public record Application(String request, String idToken) {
    public Application {
      ApiJson.require("request", request);
      ApiJson.require("id_token", idToken);
    }

    @Override
    public String toString() {
      return "Application[redacted]";
    }
  }

  /** Has a certificate in PEM, or else an error. */
  public record Answer(@Nullable String certificate, Batch.@Nullable Failure error) {
    /** A refusal of the step becomes the error. */
    public static Answer of(Supplier<Bytes> step) {
      try {
        return new Answer(Pem.encodeCertificate(step.get()), null);
      } catch (IssuerFolder.ConflictException e) {
        return refused(ErrorCode.CONFLICT, e);
      } catch (IllegalArgumentException | InvalidInputException e) {
        return refused(ErrorCode.INVALID_INPUT, e);
      }
    }

    public static Answer refused(ErrorCode code, RuntimeException cause) {
      return new Answer(null, new Batch.Failure(code, String.valueOf(cause.getMessage())));
    }
  }

  /**
   * The newest revocation list.
   *
   * @param pem null if the caller has named its id as known
   */
  public record CurrentList(String id, @Nullable String pem) {}

  /**
   * The nonce that binds an ID token to a request, and so to its name and keys.
   *
   * @throws IllegalArgumentException if the text holds no request
   */
  public static String nonce(String request) {
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(Pem.decodeRequest(request).toArray());
      return "zeph-key-" + Base64.getUrlEncoder().withoutPadding().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
