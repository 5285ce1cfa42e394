package curator.logger;

/** Hides secrets that have no form that the logger knows. */
@FunctionalInterface
public interface Redactor {
  /**
   * Returns what to write in place of one value of an attribute, an exception's text or a progress
   * note. If this returns null or throws, the value is left out. It does not see ids.
   *
   * @param value a String, a Long, a Double, a Boolean or a {@link Literal}
   */
  Object redact(String name, Object value);
}
