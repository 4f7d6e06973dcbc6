package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Plans;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FormatTest {
  private static final String SAMPLES = "io.zeph.shared.internal.wire.Sample#all";

  private static void assertMalformed(Format<?> format, byte[] bytes, String message) {
    assertThatThrownBy(() -> format.decode(bytes))
        .isInstanceOf(MalformedException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @MethodSource(SAMPLES)
  void encode_isReadBackHereAndByAvroItself(Sample<?> sample) throws IOException {
    byte[] bytes = sample.bytes();
    assertThat(sample.format().decode(bytes)).isEqualTo(sample.value());

    org.apache.avro.Schema schema = sample.format().avroSchema(Format.NEWEST_VERSION);
    Object datum =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().binaryDecoder(bytes, 2, bytes.length - 2, null));
    ByteArrayOutputStream rewritten = new ByteArrayOutputStream();
    rewritten.write(bytes, 0, 2);
    new GenericDatumWriter<>(schema)
        .write(datum, EncoderFactory.get().directBinaryEncoder(rewritten, null));
    assertThat(rewritten.toByteArray()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @MethodSource(SAMPLES)
  void decode_truncatedExtendedOrNewer_throws(Sample<?> sample) {
    byte[] bytes = sample.bytes();
    for (int length = 0; length < bytes.length; length++) {
      assertMalformed(sample.format(), Arrays.copyOf(bytes, length), sample.format().name());
    }
    assertMalformed(sample.format(), Arrays.copyOf(bytes, bytes.length + 1), "trailing bytes");
    bytes[1] = (byte) 200;
    assertMalformed(sample.format(), bytes, sample.format().name() + " has format version 200");
  }

  record Text(String value) {}

  @Test
  void decode_textThatIsNoUtf8_throws_butARealReplacementCharacterPasses() {
    Format<Text> format = Format.of(FormatId.FILTER, Text.class);
    byte[] bytes = format.encode(new Text("\uFFFD"));
    assertThat(format.decode(bytes).value()).isEqualTo("\uFFFD");

    bytes[bytes.length - 1] = (byte) 0xFF;

    assertMalformed(format, bytes, "UTF-8");
  }

  @ParameterizedTest
  @MethodSource(SAMPLES)
  <T> void decode_mutatedBytes_isMalformedOrAProperValue(Sample<T> sample) {
    Random random = new Random(4);
    Format<T> format = sample.format();
    for (int i = 0; i < 2_000; i++) {
      byte[] bytes = sample.bytes();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      T decoded;
      try {
        decoded = format.decode(bytes);
      } catch (MalformedException e) {
        assertThat(e).hasMessageContaining(format.name());
        continue;
      }
      assertThat(format.decode(format.encode(decoded))).isEqualTo(decoded);
    }
  }

  @Test
  void decode_hugeLength_throwsBeforeAllocating() {
    assertMalformed(
        SignedAnnotation.FORMAT,
        HexFormat.of().parseHex("4101feffffff0f"),
        "a length runs past the end");
  }

  @Test
  void decode_deepNesting_throws() {
    Condition deep = Condition.ALWAYS;
    for (int i = 0; i < 200; i++) {
      deep = new Condition.Not(deep);
    }
    assertMalformed(Plan.FORMAT, Plan.FORMAT.encode(Plans.plan(deep, 1, 1)), "nested too deeply");
  }

  @Test
  void encodeTagged_coversHeaderAndBody() {
    SignedAnnotation value =
        new SignedAnnotation(Bytes.utf8("body"), Bytes.utf8("a long signature"));
    byte[] plain = SignedAnnotation.FORMAT.encode(value);
    byte[] tagged =
        SignedAnnotation.FORMAT.encodeTagged(
            value, (bytes, length) -> Arrays.copyOfRange(bytes, length - 16, length));
    assertThat(tagged).startsWith(plain).hasSize(plain.length + Format.TAG_LENGTH);
    assertThat(Format.tagOf(tagged)).isEqualTo(value.signature().toArray());
    assertThat(SignedAnnotation.FORMAT.decodeTagged(tagged)).isEqualTo(value);
    assertThatThrownBy(() -> SignedAnnotation.FORMAT.decodeTagged(new byte[5]))
        .isInstanceOf(MalformedException.class);
  }
}
