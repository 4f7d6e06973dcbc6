package example;

import io.zeph.producer.ZephProducer;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Sends each of its last arguments as a reading of the attribute kwh. */
public final class Meter {
  private Meter() {}

  public static void main(String[] args) throws IOException {
    if (args.length < 4) {
      System.err.println("usage: java -jar producer-app.jar HOST:PORT CREDENTIALS STATE_DIR KWH...");
      System.exit(2);
    }
    try (ZephProducer producer =
        ZephProducer.builder(Path.of(args[2]))
            .bootstrapServers(args[0])
            .open(Files.readString(Path.of(args[1])))) {
      for (String kwh : Arrays.copyOfRange(args, 3, args.length)) {
        producer.send(Map.of("kwh", kwh));
      }
      producer.flush().join();
      System.out.println("readings delivered: " + (args.length - 3));
    } catch (ZephException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}
