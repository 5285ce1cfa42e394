package curator.logger.internal;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Masks the credentials in text. The same text always gives the same result, and masking twice
 * changes nothing, so ids still join.
 */
public final class Credentials {
  private static final String MASK = "[masked";
  private static final int UNGUESSABLE_LENGTH = 20;
  private static final int MAX_PASSES = 8;
  private static final int MOST_CLEAN = 2000;
  private static final int LONGEST_CLEAN = 300;

  /** Short texts that were searched and held nothing. A table's URL comes with each request. */
  private static final Set<String> CLEAN = ConcurrentHashMap.newKeySet();

  private Credentials() {}

  /** Returns the text with each credential replaced by a mask. */
  public static String masked(String given) {
    if (!CredentialHints.appearIn(given) || CLEAN.contains(given)) {
      return given;
    }
    String text = given;
    String before = null;
    // A mask can uncover a form that the secret had hidden.
    for (int pass = 0; pass < MAX_PASSES && !text.equals(before); pass++) {
      before = text;
      text = maskedOnce(text);
    }
    if (text.equals(given) && text.length() <= LONGEST_CLEAN) {
      if (CLEAN.size() >= MOST_CLEAN) {
        CLEAN.clear();
      }
      CLEAN.add(text);
    }
    return text;
  }

  /** Masks an attribute's value, and masks all of it if the name marks it as a secret. */
  public static String maskedAttribute(String name, String text) {
    boolean isSecret =
        CredentialHints.appearIn(name)
            && CredentialPatterns.SECRET_NAME.matcher(name).find()
            && !(name.equalsIgnoreCase("pwd") && text.startsWith("/"));
    return isSecret ? maskOf(name, text) : masked(text);
  }

  /** Masks the queries of URLs, which exceptions quote. */
  static String withoutQueries(String text) {
    return CredentialPatterns.QUERY.matcher(text).replaceAll("?" + MASK + "]");
  }

  private static String maskedOnce(String text) {
    for (Pattern pattern : CredentialPatterns.PASSWORDS) {
      text = replaceSecrets(pattern, text, found -> MASK + "]");
    }
    for (Pattern pattern : CredentialPatterns.NAMED) {
      String whole = text;
      text = replaceSecrets(pattern, whole, found -> maskIn(whole, found, found.group(1)));
    }
    for (Pattern pattern : CredentialPatterns.TOKENS) {
      String whole = text;
      text = replaceSecrets(pattern, whole, found -> maskIn(whole, found, ""));
    }
    return replaceSecrets(CredentialPatterns.WEB_PATH, text, found -> maskedPath(found.group(2)));
  }

  /** Replaces the last group that matched, in each match of the pattern. */
  private static String replaceSecrets(
      Pattern pattern, String text, Function<MatchResult, String> replacement) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Matcher found = pattern.matcher(text); found.find(); ) {
      int secret = lastGroup(found);
      result.append(text, copied, found.start(secret)).append(replacement.apply(found));
      copied = found.end(secret);
    }
    return copied == 0 ? text : result.append(text, copied, text.length()).toString();
  }

  private static int lastGroup(MatchResult found) {
    int group = found.groupCount();
    while (found.start(group) < 0) {
      group--;
    }
    return group;
  }

  private static String maskIn(String text, MatchResult found, String name) {
    String secret = found.group(lastGroup(found));
    String before = text.substring(Math.max(found.start() - 40, 0), found.start());
    int slash = secret.indexOf('/');
    // A folder such as /token=BTC/ is a partition of a table.
    if (slash >= 0 && slash < 16 && CredentialPatterns.PARTITION.matcher(before).find()) {
      return secret;
    }
    return maskOf(name, secret);
  }

  private static String maskOf(String name, String secret) {
    if (secret.startsWith(MASK) || CredentialPatterns.PLAIN_VALUE.matcher(secret).matches()) {
      return secret;
    }
    boolean isShort = secret.codePointCount(0, secret.length()) < UNGUESSABLE_LENGTH;
    boolean isGuessable =
        CredentialPatterns.PASSWORD_NAME.matcher(name).find()
            || (isShort && name.toLowerCase(Locale.ROOT).contains("secret"));
    // The match may include the version at the end of an id, which must keep the id distinct.
    int at = secret.lastIndexOf('@');
    String distinguishing = at >= 0 || !isGuessable ? secret.substring(at + 1) : "";
    if (distinguishing.isEmpty()) {
      return MASK + "]";
    }
    byte[] digest = FileContent.sha256().digest(Ascii.utf8(distinguishing));
    return MASK + "-" + HexFormat.of().formatHex(digest, 0, 4) + "]";
  }

  /** Masks the parts of a URL's path that look random, or follow a word such as "hooks". */
  private static String maskedPath(String path) {
    StringBuilder result = new StringBuilder();
    boolean isExpected = false;
    Matcher found = CredentialPatterns.SEGMENT.matcher(path);
    while (found.find()) {
      String part = found.group();
      if ((isExpected && CredentialPatterns.CODE.matcher(part).matches())
          || CredentialPatterns.RANDOM.matcher(part).matches()) {
        found.appendReplacement(result, Matcher.quoteReplacement(maskOf("", part)));
      } else {
        isExpected |= CredentialPatterns.BEFORE_TOKEN.matcher(part).matches();
      }
    }
    return found.appendTail(result).toString();
  }
}
