package io.zeph.crypto.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.OnEachEngine;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.util.Arrays;
import org.bouncycastle.util.BigIntegers;

/** Signatures on which Ed25519 libraries differ, made with the curve's plain formulas. */
class SignatureRulesTest {
  private static final BigInteger P = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));
  private static final BigInteger ORDER =
      BigInteger.TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
  private static final BigInteger D = over(BigInteger.valueOf(-121665), BigInteger.valueOf(121666));
  private static final Point ZERO = new Point(BigInteger.ZERO, BigInteger.ONE);
  private static final Point BASE = Point.at(over(BigInteger.valueOf(4), BigInteger.valueOf(5)));
  private static final Point OF_ORDER_8 =
      Point.at(
          number(
              Bytes.fromHex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
                  .toArray()));
  private static final byte[] MESSAGE = {1, 2, 3};
  private static final int SECRET = 77;
  private static final int NONCE = 91;

  private record Point(BigInteger x, BigInteger y) {

    /** The one with an even x. */
    static Point at(BigInteger y) {
      BigInteger square =
          over(y.pow(2).subtract(BigInteger.ONE), D.multiply(y.pow(2)).add(BigInteger.ONE));
      BigInteger x = square.modPow(P.shiftRight(3).add(BigInteger.ONE), P);
      if (!x.modPow(BigInteger.TWO, P).equals(square)) {
        x = x.multiply(BigInteger.TWO.modPow(P.shiftRight(2), P)).mod(P);
      }
      return new Point(x.testBit(0) ? P.subtract(x) : x, y);
    }

    Point plus(Point other) {
      BigInteger mixed = D.multiply(x).multiply(y).multiply(other.x).multiply(other.y);
      return new Point(
          over(x.multiply(other.y).add(y.multiply(other.x)), BigInteger.ONE.add(mixed)),
          over(y.multiply(other.y).add(x.multiply(other.x)), BigInteger.ONE.subtract(mixed)));
    }

    Point times(int factor) {
      if (factor == 0) {
        return ZERO;
      }
      Point half = times(factor / 2);
      return factor % 2 == 0 ? half.plus(half) : half.plus(half).plus(this);
    }

    byte[] encoded() {
      return bytes(x.testBit(0) ? y.setBit(255) : y);
    }
  }

  @OnEachEngine
  void verify_keyOrCommitmentOfMixedOrder_accepts(Engine engine) {
    assertThat(OF_ORDER_8.times(8)).isEqualTo(ZERO).isNotEqualTo(OF_ORDER_8.times(4));
    for (int i = 0; i < 8; i++) {
      byte[] key = BASE.times(SECRET).plus(OF_ORDER_8.times(i)).encoded();
      for (int j = 0; j < 8; j++) {
        byte[] commitment = BASE.times(NONCE).plus(OF_ORDER_8.times(j)).encoded();
        assertThat(accepts(engine, key, commitment, response(key, SECRET, commitment, NONCE)))
            .isTrue();
      }
    }
  }

  @OnEachEngine
  void verify_commitmentOfSmallOrder_accepts(Engine engine) {
    byte[] key = BASE.times(SECRET).encoded();
    for (int i = 0; i < 8; i++) {
      byte[] commitment = OF_ORDER_8.times(i).encoded();
      assertThat(accepts(engine, key, commitment, response(key, SECRET, commitment, 0))).isTrue();
    }
  }

  @OnEachEngine
  void verify_keyOfSmallOrder_refuses(Engine engine) {
    List<byte[]> keys = new ArrayList<>(notCanonical());
    IntStream.range(0, 8).forEach(i -> keys.add(OF_ORDER_8.times(i).encoded()));
    for (byte[] key : keys) {
      // Under about one in eight of these, the equation holds even without the cofactor.
      for (int nonce = 1; nonce < 40; nonce++) {
        assertThat(accepts(engine, key, BASE.times(nonce).encoded(), BigInteger.valueOf(nonce)))
            .isFalse();
      }
    }
  }

  @OnEachEngine
  void verify_commitmentOrResponseNotCanonical_refuses(Engine engine) {
    byte[] key = BASE.times(SECRET).encoded();
    for (byte[] commitment : notCanonical()) {
      assertThat(accepts(engine, key, commitment, response(key, SECRET, commitment, 0))).isFalse();
    }
    byte[] commitment = BASE.times(NONCE).encoded();
    assertThat(
            accepts(engine, key, commitment, response(key, SECRET, commitment, NONCE).add(ORDER)))
        .isFalse();
  }

  /** Points of small order, with the modulus added to y or with a sign on an x of zero. */
  private static List<byte[]> notCanonical() {
    BigInteger one = BigInteger.ONE;
    return Stream.of(
            P,
            P.setBit(255),
            P.add(one),
            P.add(one).setBit(255),
            one.setBit(255),
            P.subtract(one).setBit(255))
        .map(SignatureRulesTest::bytes)
        .toList();
  }

  private static boolean accepts(
      Engine engine, byte[] key, byte[] commitment, BigInteger response) {
    return engine.backend().verify(key, MESSAGE, Arrays.concatenate(commitment, bytes(response)));
  }

  private static BigInteger response(byte[] key, int secret, byte[] commitment, int nonce) {
    SHA512Digest digest = new SHA512Digest();
    byte[] input = Arrays.concatenate(commitment, key, MESSAGE);
    byte[] hash = new byte[digest.getDigestSize()];
    digest.update(input, 0, input.length);
    digest.doFinal(hash, 0);
    return number(hash)
        .multiply(BigInteger.valueOf(secret))
        .add(BigInteger.valueOf(nonce))
        .mod(ORDER);
  }

  private static BigInteger over(BigInteger numerator, BigInteger denominator) {
    return numerator.multiply(denominator.modInverse(P)).mod(P);
  }

  private static BigInteger number(byte[] littleEndian) {
    return new BigInteger(1, Arrays.reverse(littleEndian));
  }

  private static byte[] bytes(BigInteger number) {
    return Arrays.reverse(BigIntegers.asUnsignedByteArray(32, number));
  }
}
