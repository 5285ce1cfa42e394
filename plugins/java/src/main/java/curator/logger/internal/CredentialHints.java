package curator.logger.internal;

import java.util.List;
import java.util.stream.Collectors;

/** Rules out credentials in nearly all text, many times faster than their patterns can. */
public final class CredentialHints {
  /** Any text that holds a credential contains one of these, in some letter case. */
  private static final List<String> HINTS =
      List.of(
          """
          // pass pwd secret key token credential auth cookie bearer url sig code jwt mysql mariadb
          login -cli eyj appid -u -su mongo sql bcp zip oracle @tcp @unix identified ghp_ gho_ ghs_
          ghu_ _pat_ glpat- xox sk- sk_ hf_ aiza
          """
              .split("\\s+"));

  /** For each pair of characters, this has the hints that begin with it, or null for none. */
  private static final String[][] BY_PAIR = new String[1 << 14][];

  static {
    HINTS.stream()
        .collect(Collectors.groupingBy(hint -> pairAt(hint, 0)))
        .forEach((pair, hints) -> BY_PAIR[pair] = hints.toArray(String[]::new));
  }

  private CredentialHints() {}

  /** Returns false if the text surely holds no credential, and is no name of one. */
  public static boolean appearIn(String text) {
    for (int at = 0; at < text.length() - 1; at++) {
      String[] hints = BY_PAIR[pairAt(text, at)];
      if (hints != null && isAnyAt(hints, text, at)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isAnyAt(String[] hints, String text, int at) {
    for (String hint : hints) {
      if (text.regionMatches(true, at, hint, 0, hint.length())) {
        return true;
      }
    }
    return false;
  }

  /** Returns a number for two characters that is the same in either letter case. */
  private static int pairAt(String text, int at) {
    return (text.charAt(at) & 0x5f) << 7 | text.charAt(at + 1) & 0x5f;
  }
}
