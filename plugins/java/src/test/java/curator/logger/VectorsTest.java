package curator.logger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curator.logger.internal.Credentials;
import curator.logger.internal.SafeText;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds this logger to the vectors that the Python logger's tests also read. */
class VectorsTest {
  private static final JsonNode VECTORS = JsonMapper.shared().readTree(Path.of("../vectors.json"));
  private static final Pattern UUID =
      Pattern.compile("[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}");
  private static final Pattern SIGNED = Pattern.compile("@prov: (.*?)mac=(\\w+) (.*)");

  @RegisterExtension final Log log = new Log();

  static Collection<String> scripts() {
    return VECTORS.get("scripts").propertyNames();
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void writesTheSameLines(String name, @TempDir Path folder) throws Exception {
    JsonNode script = VECTORS.get("scripts").get(name);
    ProvenanceLogger.Builder builder = ProvenanceLogger.builder("shop");
    String key = script.has("key") ? script.get("key").asString() : null;
    try (ProvenanceLogger prov = (key == null ? builder : builder.key(key)).build()) {
      new Script(prov, folder).run(script.get("do"));
    }
    List<String> expected = script.get("lines").valueStream().map(JsonNode::asString).toList();
    assertEquals(String.join("\n", expected), comparable(log.lines()), name);
    for (String line : key == null ? List.<String>of() : log.lines()) {
      Matcher parts = SIGNED.matcher(line);
      assertTrue(parts.matches());
      assertEquals(signature(key.strip(), parts.group(1) + parts.group(3)), parts.group(2));
    }
  }

  @Test
  void checksSignaturesAsCuratorDoes() throws GeneralSecurityException {
    JsonNode vector = VECTORS.get("signature");
    String mac = signature(vector.get("key").asString(), vector.get("content").asString());
    assertEquals(vector.get("mac").asString(), mac);
  }

  @Test
  void masksTheSameText() {
    VECTORS
        .required("masked")
        .forEachEntry((text, masked) -> assertEquals(masked.asString(), Credentials.masked(text)));
    for (Map.Entry<String, JsonNode> each : VECTORS.required("exceptions").properties()) {
      String text = SafeText.ofException(new Exception(each.getKey()), 2400);
      assertEquals(each.getValue().asString(), text);
    }
  }

  /** Replaces what differs in each run. New ids are numbered in the order that they appear. */
  private static String comparable(List<String> lines) {
    String text = String.join("\n", lines);
    for (Map.Entry<String, JsonNode> each : VECTORS.get("varying").properties()) {
      text = text.replaceAll(each.getKey(), each.getValue().asString());
    }
    Map<String, String> ids = new HashMap<>();
    return UUID.matcher(text)
        .replaceAll(id -> ids.computeIfAbsent(id.group(), absent -> "ID" + (ids.size() + 1)));
  }

  private static String signature(String key, String content) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(content.getBytes(UTF_8)));
  }
}
