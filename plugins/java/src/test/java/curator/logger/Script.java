package curator.logger;

import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs a script of the shared vectors, as tests/plugins/vectors.py does in Python. */
record Script(ProvenanceLogger prov, Path folder) {
  void run(JsonNode actions) throws IOException {
    for (JsonNode action : actions) {
      String verb = action.propertyNames().iterator().next();
      JsonNode given = action.get(verb);
      Step step = Step.current().orElse(null);
      switch (verb) {
        case "log" ->
            prov.logInBundle(
                action.has("bundle") ? Entity.of(text(action.get("bundle"))) : null,
                given.valueStream().map(this::recordOf).toArray(ProvRecord[]::new));
        case "step" -> inside(prov.activity(text(given)).id(text(action.path("id"))), action);
        case "handle" ->
            inside(new Messages(prov).handling(text(given), text(action.path("header"))), action);
        case "send" -> new Messages(prov).sending(text(given));
        case "use" -> step.used(entities(given));
        case "generate" -> {
          if (action.has("from")) {
            step.generatedFrom(entities(given)[0], entities(action.get("from")));
          } else {
            step.generated(entities(given));
          }
        }
        case "progress" ->
            step.progress(given.get(0).asLong(), given.get(1).asLong(), text(given.get(2)));
        default -> {
          Path file = folder.resolve(text(given));
          Files.createDirectories(file.getParent());
          Files.writeString(file, text(action.get("text")));
        }
      }
    }
  }

  private void inside(StepBuilder builder, JsonNode action) throws IOException {
    action.path("attributes").forEachEntry((name, each) -> builder.attribute(name, value(each)));
    builder
        .used(entities(action.path("used")))
        .run(
            step -> {
              run(action.path("do"));
              if (action.has("fails")) {
                IOException error = new IOException((String) value(action.get("fails")));
                // Each language prints a stack trace in its own way.
                error.setStackTrace(new StackTraceElement[0]);
                step.fail(error);
              }
            });
  }

  private Entity[] entities(JsonNode given) {
    return given.valueStream().map(this::recordOf).toArray(Entity[]::new);
  }

  private ProvRecord recordOf(JsonNode given) {
    if (given.isString()) {
      return Entity.of(text(given));
    }
    String kind = given.propertyNames().iterator().next();
    JsonNode id = given.get(kind);
    ProvRecord result =
        switch (kind) {
          case "version" -> Entity.version(text(id.get(0)), id.get(1).asLong());
          case "file" -> Entity.file(folder.resolve(text(id)), text(id));
          case "relation" ->
              relation(text(id), given.get("ends")).identifiedBy(text(given.path("id")));
          default -> vertex(kind, text(id));
        };
    for (Map.Entry<String, JsonNode> each : given.path("attributes").properties()) {
      Object value = value(each.getValue());
      result =
          result instanceof Vertex vertex
              ? vertex.with(each.getKey(), value)
              : ((Relation) result).with(each.getKey(), value);
    }
    return result;
  }

  private static Relation relation(String name, JsonNode ends) {
    Method factory =
        Arrays.stream(Relation.class.getMethods())
            .filter(method -> method.getName().equals(name))
            .findAny()
            .orElseThrow();
    Object[] arguments = new Object[ends.size()];
    Arrays.setAll(
        arguments,
        at -> vertex(factory.getParameterTypes()[at].getSimpleName(), text(ends.get(at))));
    try {
      return (Relation) factory.invoke(null, arguments);
    } catch (ReflectiveOperationException problem) {
      throw new AssertionError(problem);
    }
  }

  private static Vertex vertex(String kind, String id) {
    if (id == null) {
      return null;
    } else if (kind.equalsIgnoreCase("activity")) {
      return Activity.of(id);
    }
    return kind.equalsIgnoreCase("agent") ? Agent.of(id) : Entity.of(id);
  }

  private static Object value(JsonNode given) {
    if (given.isArray()) {
      return given.valueStream().map(Script::value).toList();
    }
    String kind = given.propertyNames().stream().findFirst().orElse("");
    JsonNode part = given.path(kind);
    return switch (kind) {
      case "$time" -> OffsetDateTime.parse(text(part));
      case "$date" -> LocalDate.parse(text(part));
      case "$decimal" -> new BigDecimal(text(part));
      case "$bytes" -> HexFormat.of().parseHex(text(part));
      case "$double" -> Double.valueOf(text(part));
      case "$name" -> Literal.name(text(part));
      case "$literal" -> new Literal(text(part.get(0)), text(part.get(1)), text(part.get(2)));
      case "$repeat" -> text(part.get(0)).repeat(part.get(1).asInt());
      default -> JsonMapper.shared().treeToValue(given, Object.class);
    };
  }

  private static String text(JsonNode given) {
    return given.isString() ? given.stringValue() : null;
  }
}
