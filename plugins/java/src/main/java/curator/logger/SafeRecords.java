package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Credentials;
import curator.logger.internal.Faults;
import curator.logger.internal.SafeText;
import curator.logger.internal.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Copies records without their secrets, or with their longest values shortened. */
final class SafeRecords {
  /** These attributes name a vertex, or tell its versions apart, so they are treated as ids are. */
  private static final Set<String> NAMING =
      Set.of(Terms.PARENT, Terms.LABEL, Terms.VERSION, Terms.SERVICE, Terms.HOST, Terms.KEY);

  private SafeRecords() {}

  static ProvRecord redacted(ProvRecord record, Redactor redactor) {
    return rewritten(record, id -> id, attribute -> redacted(attribute, redactor));
  }

  static Attribute redacted(Attribute attribute, Redactor redactor) {
    String name = attribute.name();
    List<Object> kept = new ArrayList<>();
    try {
      for (Object value : attribute.values()) {
        // A stack trace quotes exceptions, so what hides their text must see it too.
        Object given =
            name.equals(Terms.TRACEBACK) ? redactor.redact(Terms.EXCEPTION_TEXT, value) : value;
        kept.add(given == null ? null : redactor.redact(name, given));
      }
    } catch (Throwable problem) {
      // The exception's text may quote the secret.
      String type = problem.getClass().getSimpleName();
      Faults.warn(
          "the attribute " + Credentials.masked(name) + " was left out: redact threw " + type);
      kept.clear();
    }
    return new Attribute(name, Values.of(name, kept));
  }

  static ProvRecord withoutCredentials(ProvRecord record) {
    return rewritten(record, Credentials::masked, SafeRecords::masked);
  }

  static ProvRecord withShortValues(ProvRecord record) {
    return rewritten(record, id -> id, SafeRecords::shortened);
  }

  private static Attribute masked(Attribute attribute) {
    String name = attribute.name();
    List<Object> values = new ArrayList<>();
    for (Object value : attribute.values()) {
      String text = Values.text(value);
      boolean isId = isId(name, value);
      values.add(
          withText(
              value, isId ? Credentials.masked(text) : Credentials.maskedAttribute(name, text)));
    }
    boolean isReserved = name.startsWith("prov:") || name.startsWith("curator:");
    return new Attribute(isReserved ? name : Credentials.masked(name), Values.asSet(values));
  }

  private static Attribute shortened(Attribute attribute) {
    List<Object> values = new ArrayList<>();
    for (Object value : attribute.values()) {
      String text = SafeText.shortened(Values.text(value), SafeText.MAX_VALUE_LENGTH);
      values.add(isId(attribute.name(), value) ? value : withText(value, text));
    }
    return new Attribute(attribute.name(), Values.asSet(values));
  }

  private static boolean isId(String name, Object value) {
    return NAMING.contains(name)
        || Terms.ID_ARGUMENTS.contains(name)
        || (value instanceof Literal literal && Literal.QUALIFIED_NAME.equals(literal.datatype()));
  }

  private static Object withText(Object value, String text) {
    if (text.equals(Values.text(value))) {
      return value;
    }
    return value instanceof Literal old ? new Literal(text, old.datatype(), old.language()) : text;
  }

  private static ProvRecord rewritten(
      ProvRecord record, UnaryOperator<String> id, UnaryOperator<Attribute> rewrite) {
    if (record instanceof Vertex vertex) {
      return vertex.copy(id.apply(vertex.id()), rewritten(vertex.attributes, rewrite));
    }
    Relation relation = (Relation) record;
    return new Relation(
        relation.kind,
        relation.source == null ? null : id.apply(relation.source),
        relation.target == null ? null : id.apply(relation.target),
        relation.identifier == null ? null : id.apply(relation.identifier),
        rewritten(relation.attributes, rewrite));
  }

  private static Attributes rewritten(Attributes given, UnaryOperator<Attribute> rewrite) {
    Attributes result = Attributes.NONE;
    for (Attribute attribute : given) {
      result = result.with(Terms.isFixed(attribute.name()) ? attribute : rewrite.apply(attribute));
    }
    return result;
  }
}
