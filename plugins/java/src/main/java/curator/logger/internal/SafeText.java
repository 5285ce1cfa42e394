package curator.logger.internal;

/** Keeps credentials out of free text, and keeps the text within a line's limits. */
public final class SafeText {
  /** With this many bytes of text, a step's exit fits in one line. */
  public static final int MAX_EXCEPTION_BYTES = 2400;

  /** Escapes can make a character 14 bytes, and a value must still fit in an event. */
  public static final int MAX_VALUE_LENGTH = 60_000;

  private static final int MAX_NOTE_BYTES = 600;

  private SafeText() {}

  /** Returns the exception's message, masked and within this many bytes on the line. */
  public static String ofException(Throwable error, int size) {
    String text;
    try {
      text = error.getMessage();
    } catch (Throwable problem) {
      text = "<unprintable>";
    }
    text = shortened(text == null ? "" : text, MAX_VALUE_LENGTH);
    return fitted(Credentials.masked(Credentials.withoutQueries(text)), size);
  }

  /** Returns a progress note, masked and short enough for its line. */
  public static String ofNote(String text) {
    return fitted(Credentials.masked(shortened(text, MAX_VALUE_LENGTH)), MAX_NOTE_BYTES);
  }

  static boolean fits(String text, int size) {
    return Ascii.escapedSize(Ascii.quoted(text)) <= size;
  }

  /** Cuts out the middle of a long text, since the end of an exception often has the cause. */
  public static String shortened(String text, int length) {
    if (text.codePointCount(0, text.length()) <= length) {
      return text;
    }
    String head = text.substring(0, text.offsetByCodePoints(0, length * 3 / 4));
    String tail = text.substring(text.offsetByCodePoints(text.length(), -(length / 4)));
    // The tail's first word may be the rest of a secret whose name was cut out.
    int space = tail.indexOf(' ');
    return head + " [...] " + (space < 0 ? "" : tail.substring(space + 1));
  }

  private static String fitted(String text, int size) {
    int length = size;
    while (!fits(shortened(text, length), size)) {
      length = length * 4 / 5;
    }
    return shortened(text, length);
  }
}
