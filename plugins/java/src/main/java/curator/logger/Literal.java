package curator.logger;

/**
 * An attribute's value that Java has no plain type for: text with a datatype or a language.
 *
 * @param text the value
 * @param datatype a name such as {@code xsd:anyURI}, or null
 * @param language a tag such as {@code de}, or null
 */
public record Literal(String text, String datatype, String language) {
  static final String QUALIFIED_NAME = "xsd:QName";

  /** Returns text that has a datatype. */
  public static Literal typed(String text, String datatype) {
    return new Literal(text, datatype, null);
  }

  /** Returns a qualified name as a value, such as {@code Literal.name("prov:Plan")}. */
  public static Literal name(String name) {
    return typed(name, QUALIFIED_NAME);
  }
}
