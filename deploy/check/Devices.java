import io.zeph.producer.DeviceIdentity;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.internal.message.Credentials;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;

/**
 * Plays the devices of sign_up.py. It reads a line for each, with tabs between the fields, and
 * answers with one.
 *
 * <pre>
 * make                              stream                      key, certificate request
 * send ISSUER KAFKA STATE FROM TO   key, owner, sealed, watts   master secret
 * </pre>
 */
public final class Devices {
  private Devices() {}

  public static void main(String[] args) throws Exception {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    if (args[0].equals("make")) {
      in.lines().forEach(Devices::make);
      return;
    }
    String issuer = Files.readString(Path.of(args[1]));
    Instant from = Instant.parse(args[4]);
    try (ProducerGroup group =
        ZephProducer.builder(Path.of(args[3])).bootstrapServers(args[2]).eventTime().openGroup()) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] fields = line.split("\t");
        String credentials = DeviceIdentity.parse(fields[0]).unseal(fields[2], issuer, fields[1]);
        ZephProducer meter = group.open(credentials);
        meter.advanceTo(from);
        meter.send(from, Map.of("watts", Integer.parseInt(fields[3])));
        meter.advanceTo(Instant.parse(args[5]));
        System.out.println(
            HexFormat.of().formatHex(Credentials.fromText(credentials).master().expose()));
      }
      group.flush().get();
    }
  }

  private static void make(String stream) {
    DeviceIdentity device = DeviceIdentity.generate();
    System.out.println(
        device.secretText() + "\t" + device.certificateRequest(stream).replace('\n', '\t'));
  }
}
