package io.zeph.tests.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.tests.faults.Jvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
  @Test
  void pastEachLimit_underASmallHeap_refusalNamesTheLimit(@TempDir Path scratch) {
    String printed =
        Jvm.run(
            Jvm.tool("java"),
            "-Xmx48m",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Excesses.class.getName(),
            scratch.toString());

    assertThat(printed.replace(scratch + "/", ""))
        .isEqualTo(
            """
            record: too_large
            length: malformed
            items: malformed
            roster: malformed 1
            buckets:9:95: this width makes 1000000000 buckets, and the limit is 16384
            vector:10:5: a record would have more than 16384 elements; use wider buckets or fewer statistics
            schema:35:88: a schema has at most 262144 buckets in all
            aliases:2:4005: the YAML has more than 1000 aliases
            laughs:7:10: the YAML has more than 200000 values, counting its aliases
            depth:1:36: the YAML is nested more than 32 levels deep
            yaml: the YAML is over 262144 characters
            script:1:1: the text is longer than 1000000 characters
            query:1:1: the query is longer than 65536 characters
            statements:1:433328: the text has more than 100000 words and signs
            nesting:1:85: parentheses are nested more than 16 deep
            csv:2: cannot tell where this row ends: a quote is not closed, text follows a closing quote, or the row has over a million characters
            """);
  }
}
