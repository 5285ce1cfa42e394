package curator.logger.internal;

import java.util.List;

/** Rules out credentials in nearly all text, many times faster than their patterns can. */
final class CredentialHints {
  /** Any text that holds a credential contains one of these, in some letter case. */
  private static final List<String> HINTS =
      List.of(
          """
          // pass pwd secret key token credential auth cookie bearer url sig code jwt mysql mariadb
          login -cli eyj appid -u -su mongo sql bcp zip oracle @tcp @unix identified ghp_ gho_ ghs_
          ghu_ _pat_ glpat- xox sk- sk_ hf_ aiza
          """
              .split("\\s+"));

  /** For each pair of characters, this says whether a hint may begin with it. */
  private static final boolean[] BEGINS_A_HINT = new boolean[1 << 14];

  static {
    HINTS.forEach(hint -> BEGINS_A_HINT[pairAt(hint, 0)] = true);
  }

  private CredentialHints() {}

  static boolean appearIn(String text) {
    for (int at = 0; at < text.length() - 1; at++) {
      if (BEGINS_A_HINT[pairAt(text, at)] && isHintAt(text, at)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isHintAt(String text, int at) {
    for (String hint : HINTS) {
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
