package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Ascii;
import curator.logger.internal.Terms;
import curator.logger.internal.Timestamp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Writes records as one PROV-JSON document: ASCII, on one line, and valid whatever they hold. */
final class ProvJson {
  private static final String OPENING = "{\"prefix\":{\"default\":\"urn:curator:\"}";
  static final String EMPTY = OPENING + "}";

  private static final Pattern STANDARD_NAME = Pattern.compile("(?:prov|xsd):\\w+");

  private final StringBuilder json = new StringBuilder(768);

  private ProvJson() {}

  /**
   * Returns the document, with the records inside the bundle unless that is null.
   *
   * @throws IllegalArgumentException if an id is empty
   */
  static String document(List<ProvRecord> records, String bundle) {
    ProvJson writer = new ProvJson();
    writer.json.append(OPENING);
    if (bundle == null) {
      writer.sections(records);
    } else {
      writer.key("bundle").append('{');
      writer.key(name(bundle)).append('{');
      writer.sections(records);
      writer.json.append("}}");
    }
    return writer.json.append('}').toString();
  }

  /** Returns the text by which an attribute's values are ordered. */
  static String sortKey(Object value) {
    ProvJson writer = new ProvJson();
    writer.value(value);
    return writer.json.toString();
  }

  private void sections(List<ProvRecord> records) {
    Map<String, List<Integer>> sections = new LinkedHashMap<>();
    for (int at = 0; at < records.size(); at++) {
      ProvRecord record = records.get(at);
      String section = record instanceof Vertex v ? v.kind() : ((Relation) record).kind.section();
      sections.computeIfAbsent(section, absent -> new ArrayList<>()).add(at);
    }
    sections.forEach((section, places) -> section(section, places, records));
  }

  private void section(String section, List<Integer> places, List<ProvRecord> records) {
    Map<String, List<ProvRecord>> statements = new LinkedHashMap<>();
    for (int at : places) {
      ProvRecord record = records.get(at);
      String id = record instanceof Vertex vertex ? vertex.id() : ((Relation) record).identifier;
      String key = id == null ? "_:" + (at + 1) : name(id);
      statements.computeIfAbsent(key, absent -> new ArrayList<>()).add(record);
    }
    key(section).append('{');
    statements.forEach(this::statements);
    json.append('}');
  }

  /** Writes the statements of one id. PROV-JSON puts several in an array. */
  private void statements(String key, List<ProvRecord> records) {
    key(key).append(records.size() > 1 ? "[" : "");
    for (int at = 0; at < records.size(); at++) {
      json.append(at > 0 ? ",{" : "{");
      if (records.get(at) instanceof Relation relation) {
        end(relation.kind.sourceKey(), relation.source);
        end(relation.kind.targetKey(), relation.target);
        attributes(relation.attributes, relation.kind);
      } else {
        attributes(((Vertex) records.get(at)).attributes, null);
      }
      json.append('}');
    }
    json.append(records.size() > 1 ? "]" : "");
  }

  private void end(String key, String id) {
    if (id != null) {
      key(key).append('"').append(name(id)).append('"');
    }
  }

  private void attributes(Attributes attributes, Relation.Kind kind) {
    for (Attribute attribute : attributes) {
      String name = attribute.name();
      if (kind != null && (name.equals(kind.sourceKey()) || name.equals(kind.targetKey()))) {
        member(Ascii.encoded(name), attribute.values());
      } else if (Terms.TIME_ARGUMENTS.contains(name) || Terms.ID_ARGUMENTS.contains(name)) {
        argument(name, attribute.values());
      } else {
        member(name(name), attribute.values());
      }
    }
  }

  /** Writes a formal argument. PROV allows one good value, so the rest go under another name. */
  private void argument(String name, List<Object> values) {
    boolean isTime = Terms.TIME_ARGUMENTS.contains(name);
    List<Object> rest = new ArrayList<>();
    boolean isWritten = false;
    for (int at = 0; at < values.size(); at++) {
      Object value = values.get(name.equals(Terms.END_TIME) ? values.size() - 1 - at : at);
      if (!isWritten && isWellFormed(value, isTime)) {
        key(name).append('"').append(isTime ? value : name(value.toString())).append('"');
        isWritten = true;
      } else {
        rest.add(value);
      }
    }
    if (!rest.isEmpty()) {
      member(Ascii.encoded(name), rest);
    }
  }

  private static boolean isWellFormed(Object value, boolean isTime) {
    if (value instanceof String text) {
      return isTime ? Timestamp.isWellFormed(text) : !text.isEmpty();
    }
    return value instanceof Timestamp;
  }

  private void member(String key, List<Object> values) {
    key(key).append(values.size() > 1 ? "[" : "");
    for (int at = 0; at < values.size(); at++) {
      json.append(at > 0 ? "," : "");
      value(values.get(at));
    }
    json.append(values.size() > 1 ? "]" : "");
  }

  private void value(Object value) {
    if (value instanceof String text) {
      Ascii.appendQuoted(json, text);
    } else if (value instanceof Literal literal) {
      boolean isName = Literal.QUALIFIED_NAME.equals(literal.datatype());
      Ascii.appendQuoted(json.append("{\"$\":"), isName ? name(literal.text()) : literal.text());
      if (literal.language() != null) {
        Ascii.appendQuoted(key("lang"), literal.language());
      } else {
        end("type", literal.datatype());
      }
      json.append('}');
    } else {
      json.append(Values.text(value));
    }
  }

  /** Begins a member of the open object. The key must need no escaping. */
  private StringBuilder key(String key) {
    boolean isFirst = json.charAt(json.length() - 1) == '{';
    return json.append(isFirst ? "\"" : ",\"").append(key).append("\":");
  }

  /** Returns any text as a qualified name in Curator's namespace. */
  private static String name(String id) {
    if (id.isEmpty()) {
      throw new IllegalArgumentException("an id is empty or null");
    }
    boolean mayBeStandard = id.startsWith("prov:") || id.startsWith("xsd:");
    return mayBeStandard && STANDARD_NAME.matcher(id).matches() ? id : Ascii.encoded(id);
  }
}
