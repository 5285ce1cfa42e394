package curator.logger.internal;

import java.util.regex.Pattern;

/**
 * An id or an attribute's name.
 *
 * @param text the name as it was given
 * @param written the same as a qualified name in Curator's namespace
 * @param hasHint whether it may hold a credential, or be the name of one
 * @param isArgument whether it is one of PROV's formal arguments
 */
public record Name(String text, String written, boolean hasHint, boolean isArgument) {
  private static final Pattern STANDARD = Pattern.compile("(?:prov|xsd):\\w+");

  /**
   * A step names the same few things many times. Threads share this without a lock: a name is
   * immutable, and one that another thread has displaced is only worked out again.
   */
  private static final Name[] RECENT = new Name[1024];

  private static final int LONGEST_KEPT = 500;

  /**
   * Returns the name with this text.
   *
   * @throws IllegalArgumentException if the text is empty
   */
  public static Name of(String text) {
    int slot = text.hashCode() & (RECENT.length - 1);
    Name name = RECENT[slot];
    if (name == null || !name.text.equals(text)) {
      boolean isArgument = Terms.TIME_ARGUMENTS.contains(text) || Terms.ID_ARGUMENTS.contains(text);
      name = new Name(text, write(text), CredentialHints.appearIn(text), isArgument);
      if (text.length() <= LONGEST_KEPT) {
        RECENT[slot] = name;
      }
    }
    return name;
  }

  private static String write(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("an id is empty or null");
    }
    boolean mayBeStandard = text.startsWith("prov:") || text.startsWith("xsd:");
    return mayBeStandard && STANDARD.matcher(text).matches() ? text : Ascii.encoded(text);
  }
}
