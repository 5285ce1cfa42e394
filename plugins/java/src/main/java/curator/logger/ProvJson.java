package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Ascii;
import curator.logger.internal.CredentialHints;
import curator.logger.internal.Ids;
import curator.logger.internal.Name;
import curator.logger.internal.Terms;
import curator.logger.internal.Timestamp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Writes records as one PROV-JSON document: ASCII, on one line, and valid whatever they hold. */
final class ProvJson {
  private static final String OPENING = "{\"prefix\":{\"default\":\"urn:curator:\"}";
  static final String EMPTY = OPENING + "}";

  private static final int USUAL_RECORD_LENGTH = 200;

  private final StringBuilder json;
  private boolean hasHint;

  private ProvJson() {
    json = new StringBuilder();
  }

  /**
   * Writes the document, with the records inside the bundle unless that is null.
   *
   * @throws IllegalArgumentException if an id is empty
   */
  ProvJson(List<ProvRecord> records, String bundle) {
    json = new StringBuilder(records.size() * USUAL_RECORD_LENGTH).append(OPENING);
    if (bundle == null) {
      sections(records);
    } else {
      key("bundle").append('{');
      key(name(bundle)).append('{');
      sections(records);
      json.append("}}");
    }
    json.append('}');
  }

  /** Returns the text by which an attribute's values are ordered. */
  static String sortKey(Object value) {
    ProvJson writer = new ProvJson();
    writer.value(value);
    return writer.toString();
  }

  /** Returns false if the document surely holds no credential. */
  boolean hasHint() {
    return hasHint;
  }

  @Override
  public String toString() {
    return json.toString();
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
  private String keyOf(List<ProvRecord> records, int at) {
    ProvRecord record = records.get(at);
    String id = record instanceof Vertex vertex ? vertex.id() : ((Relation) record).identifier;
    return id == null ? "_:" + (at + 1) : name(id);
  }

  /** Writes the statements of one id. PROV-JSON puts several in an array. */
  private void statements(String key, List<ProvRecord> records) {
    oneOrArray(key, records, this::statement);
  }

  private <T> void oneOrArray(String key, List<T> items, Consumer<T> write) {
    key(key);
    if (items.size() == 1) {
      write.accept(items.get(0));
    } else {
      array(items, write);
    }
  }

  private void statement(ProvRecord record) {
    json.append('{');
    if (record instanceof Relation relation) {
      end(relation.kind.sourceKey(), relation.source);
      end(relation.kind.targetKey(), relation.target);
      attributes(relation.attributes, relation.kind);
    } else {
      attributes(((Vertex) record).attributes, null);
    }
    json.append('}');
  }

  private <T> void array(List<T> items, Consumer<T> write) {
    for (int at = 0; at < items.size(); at++) {
      json.append(at == 0 ? '[' : ',');
      write.accept(items.get(at));
    }
    json.append(']');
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
      } else if (Name.of(name).isArgument()) {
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
        key(name)
            .append('"')
            .append(isTime ? value.toString() : name(value.toString()))
            .append('"');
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
    oneOrArray(key, values, this::value);
  }

  private void value(Object value) {
    if (value instanceof String text) {
      hasHint |= CredentialHints.appearIn(text);
      Ascii.appendQuoted(json, text);
    } else if (value instanceof Literal literal) {
      boolean isName = Literal.QUALIFIED_NAME.equals(literal.datatype());
      json.append("{\"$\":");
      if (isName) {
        json.append('"').append(name(literal.text())).append('"');
      } else {
        value(literal.text());
      }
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

  private String name(String id) {
    // Most ids are new UUIDs, which need no encoding and would push all else out of the cache.
    if (Ids.isHexAndHyphens(id)) {
      return id;
    }
    Name name = Name.of(id);
    hasHint |= name.hasHint();
    return name.written();
  }
}
