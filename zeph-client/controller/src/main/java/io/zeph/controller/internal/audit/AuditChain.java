package io.zeph.controller.internal.audit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.zeph.shared.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The end of a chain of JSON lines, each of which has its number and the SHA-256 of the line before
 * it. A line is written once, and only its bytes are hashed from then on.
 *
 * @param length how many lines the chain has
 * @param hash of the last line, in hex
 */
public record AuditChain(long length, String hash) {
  static final AuditChain EMPTY = new AuditChain(0, "0".repeat(64));

  /** The event that holds a line of another chain of the same owner, in its field {@code entry}. */
  static final String MERGED = "merged";

  /** Pure ASCII, so that a file keeps its hashes in any encoding that an editor may pick. */
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** Follows lines from the first, and refuses one that is out of place. */
  public static AuditChain of(List<String> lines) {
    AuditChain chain = EMPTY;
    for (String line : lines) {
      long number = chain.length + 1;
      JsonNode entry = parse(line, number);
      if (!entry.path("number").asText().equals(Long.toString(number))) {
        throw new InvalidInputException(
            "line %s is not entry %s: entries were removed, added or moved"
                .formatted(number, number));
      }
      if (!entry.path("previous").asText().equals(chain.hash)) {
        throw new InvalidInputException(
            "line %s does not have the hash of the line before it: one of them was altered"
                .formatted(number));
      }
      chain = endingIn(number, line);
    }
    return chain;
  }

  static AuditChain endingIn(long number, String line) {
    try {
      // Not labelled like other hashes, so that sha256sum can check it.
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(line.getBytes(StandardCharsets.UTF_8));
      return new AuditChain(number, HexFormat.of().formatHex(hash));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JDK has no SHA-256", e);
    }
  }

  /** The line that would come next. */
  String next(AuditEvent event, long now) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("number", length + 1);
    entry.put("at", Instant.ofEpochMilli(now).toString());
    entry.putAll(event.fields);
    entry.put("previous", hash);
    return write(entry);
  }

  static String write(Map<String, Object> fields) {
    try {
      return JSON.writeValueAsString(fields);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  static JsonNode parse(String line, long number) {
    try {
      JsonNode entry = JSON.readTree(line);
      if (entry.isObject()) {
        return entry;
      }
    } catch (JsonProcessingException e) {
      // Refused below. The parser's message would quote the file.
    }
    throw new InvalidInputException(
        "line %s is not one JSON object: the file is cut short, reformatted, or no audit trail"
            .formatted(number));
  }
}
