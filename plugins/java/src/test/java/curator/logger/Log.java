package curator.logger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Collects what a test logs, and reads the records back. An unexpected warning fails the test. */
public final class Log extends AppenderBase<ILoggingEvent>
    implements BeforeEachCallback, AfterEachCallback {
  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream warnings = new ByteArrayOutputStream();
  private final PrintStream standardError = System.err;

  @Override
  public void beforeEach(ExtensionContext test) {
    setContext(root.getLoggerContext());
    start();
    root.addAppender(this);
    System.setErr(new PrintStream(warnings, true, UTF_8));
  }

  @Override
  public void afterEach(ExtensionContext test) {
    root.detachAppender(this);
    System.setErr(standardError);
    assertEquals("", takeWarnings());
  }

  @Override
  protected void append(ILoggingEvent event) {
    event.prepareForDeferredProcessing();
    events.add(event);
  }

  /** Returns and clears what the logger has printed on standard error. */
  public String takeWarnings() {
    String text = warnings.toString(UTF_8);
    warnings.reset();
    return text;
  }

  /** Returns the provenance lines. */
  public List<String> lines() {
    return events.stream()
        .map(ILoggingEvent::getFormattedMessage)
        .filter(line -> line.startsWith("@prov: "))
        .toList();
  }

  /** Returns the id of the step that the ordinary line with this text links to, or null. */
  public String linkOf(String message) {
    ILoggingEvent event =
        events.stream().filter(each -> each.getMessage().equals(message)).findAny().orElseThrow();
    return event.getMDCPropertyMap().get(StepContext.MDC_KEY);
  }

  /** Returns the attributes of a vertex, from all of its statements. */
  public Map<String, String> vertex(String id) {
    return vertices().getOrDefault(id, Map.of());
  }

  /** Returns the ids of the vertices with this label. */
  public List<String> labelled(String label) {
    Map<String, Map<String, String>> all = vertices();
    return all.keySet().stream().filter(id -> label.equals(all.get(id).get("prov:label"))).toList();
  }

  /** Returns the attributes of the only vertex with this label. */
  public Map<String, String> only(String label) {
    assertEquals(1, labelled(label).size(), label);
    return vertex(labelled(label).get(0));
  }

  /** Returns all that the edges lead to from this vertex. */
  public Set<String> ancestors(String id) {
    Map<String, List<String>> causes = new HashMap<>();
    statements(false)
        .forEach(
            edge -> {
              List<String> ends = edge.getValue().valueStream().limit(2).map(Log::id).toList();
              causes.computeIfAbsent(ends.get(0), absent -> new ArrayList<>()).add(ends.get(1));
            });
    Set<String> found = new LinkedHashSet<>();
    List<String> next = new ArrayList<>(List.of(id));
    while (!next.isEmpty()) {
      causes.getOrDefault(next.remove(0), List.of()).stream().filter(found::add).forEach(next::add);
    }
    return found;
  }

  private Map<String, Map<String, String>> vertices() {
    Map<String, Map<String, String>> all = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> vertex : statements(true)) {
      var attributes = all.computeIfAbsent(decoded(vertex.getKey()), absent -> new HashMap<>());
      vertex
          .getValue()
          .forEachEntry(
              (name, value) ->
                  attributes.put(
                      decoded(name), value.isString() ? value.asString() : value.toString()));
    }
    return all;
  }

  private List<Map.Entry<String, JsonNode>> statements(boolean ofVertices) {
    List<Map.Entry<String, JsonNode>> found = new ArrayList<>();
    for (String line : lines()) {
      JsonNode document = JsonMapper.shared().readTree(line.substring(line.indexOf('{')));
      document.forEachEntry(
          (name, section) -> {
            if (!name.equals("prefix") && name.matches("entity|activity|agent") == ofVertices) {
              found.addAll(section.properties());
            }
          });
    }
    return found;
  }

  private static String id(JsonNode name) {
    return decoded(name.asString());
  }

  private static String decoded(String name) {
    return URLDecoder.decode(name, UTF_8);
  }
}
