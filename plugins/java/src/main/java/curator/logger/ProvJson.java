package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Ascii;
import curator.logger.internal.Name;
import curator.logger.internal.Terms;
import curator.logger.internal.Timestamp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes records as one PROV-JSON document: ASCII, on one line, and valid whatever they hold. */
final class ProvJson {
  private static final String OPENING = "{\"prefix\":{\"default\":\"urn:curator:\"}";
  static final String EMPTY = OPENING + "}";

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

  /** Writes each section where its first record is. */
  private void sections(List<ProvRecord> records) {
    List<String> written = new ArrayList<>();
    for (int at = 0; at < records.size(); at++) {
      String section = sectionOf(records.get(at));
      if (!written.contains(section)) {
        written.add(section);
        section(section, records, at);
      }
    }
  }

  private void section(String section, List<ProvRecord> records, int first) {
    int last = records.size() - 1;
    while (!sectionOf(records.get(last)).equals(section)) {
      last--;
    }
    key(section).append('{');
    // Most sections have one record, and grouping it would take as long as writing it.
    if (first == last) {
      statements(keyOf(records, first), List.of(records.get(first)));
    } else {
      Map<String, List<ProvRecord>> byKey = new LinkedHashMap<>();
      for (int at = first; at <= last; at++) {
        if (sectionOf(records.get(at)).equals(section)) {
          byKey.computeIfAbsent(keyOf(records, at), key -> new ArrayList<>()).add(records.get(at));
        }
      }
      byKey.forEach(this::statements);
    }
    json.append('}');
  }

  private static String sectionOf(ProvRecord record) {
    return record instanceof Vertex vertex ? vertex.kind() : ((Relation) record).kind.section();
  }

  /** Returns a record's key. That of a relation with no id is its place among the records. */
  private static String keyOf(List<ProvRecord> records, int at) {
    ProvRecord record = records.get(at);
    String id = record instanceof Vertex vertex ? vertex.id() : ((Relation) record).identifier;
    return id == null ? "_:" + (at + 1) : name(id);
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

  private static String name(String id) {
    return Name.of(id).written();
  }
}
