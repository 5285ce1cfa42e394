package curator.logger.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** The two escapes that keep a line in ASCII: JSON's for values, and percent signs for names. */
public final class Ascii {
  private static final HexFormat LOWER_HEX = HexFormat.of();
  private static final HexFormat UPPER_HEX = LOWER_HEX.withUpperCase();
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";
  private static final boolean[] IS_SAFE = new boolean[128];

  static {
    for (char each = 0; each < IS_SAFE.length; each++) {
      IS_SAFE[each] = Character.isLetterOrDigit(each) || "_.-~/@".indexOf(each) >= 0;
    }
  }

  private Ascii() {}

  /** Returns the text as a JSON string. */
  public static String quoted(String text) {
    return appendQuoted(new StringBuilder(), text).toString();
  }

  /** Appends the text as a JSON string, and returns the builder. */
  public static StringBuilder appendQuoted(StringBuilder json, String text) {
    json.append('"');
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      if (each < ' ' || each > '~' || each == '"' || each == '\\') {
        int known = ESCAPED.indexOf(each);
        json.append(text, copied, at).append('\\');
        json.append(known >= 0 ? ESCAPES.charAt(known) : "u" + LOWER_HEX.toHexDigits(each));
        copied = at + 1;
      }
    }
    return json.append(text.substring(copied)).append('"');
  }

  /** Returns the text with all but the safe characters percent-encoded. */
  public static String encoded(String text) {
    boolean hasColon = false;
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      if (each == ':') {
        hasColon = true;
      } else if (!isSafe(each)) {
        return encodedBytes(text);
      }
    }
    // Most names need no more than this, which is several times faster.
    return hasColon ? text.replace(":", "%3A") : text;
  }

  private static String encodedBytes(String text) {
    StringBuilder written = new StringBuilder(text.length() + 16);
    for (byte each : utf8(text)) {
      if (each >= 0 && isSafe((char) each)) {
        written.append((char) each);
      } else {
        UPPER_HEX.toHexDigits(written.append('%'), each);
      }
    }
    return written.toString();
  }

  /** Returns the text's bytes. Half a surrogate pair is spelt out, to keep different ids apart. */
  static byte[] utf8(String text) {
    StringBuilder whole = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        whole.append('\\').append('u').append(LOWER_HEX.toHexDigits((char) point));
      } else {
        whole.appendCodePoint(point);
      }
      at += Character.charCount(point);
    }
    return whole.toString().getBytes(UTF_8);
  }

  /** Returns the size of ASCII text inside a JSON string. Some encoders escape a slash too. */
  public static int escapedSize(String text) {
    return text.length() + (int) text.chars().filter(c -> "\"\\/".indexOf(c) >= 0).count();
  }

  private static boolean isSafe(char each) {
    return each < IS_SAFE.length && IS_SAFE[each];
  }
}
