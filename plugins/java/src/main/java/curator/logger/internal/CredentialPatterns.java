package curator.logger.internal;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;
import static java.util.regex.Pattern.UNICODE_CHARACTER_CLASS;
import static java.util.regex.Pattern.UNIX_LINES;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The forms that a credential takes. They are those of the Python logger, in the same order,
 * because an id must be masked alike in both languages for its records to join.
 *
 * <p>In each pattern of the three lists, the last group that matched is the secret.
 */
final class CredentialPatterns {
  private static final String PASSWORD =
      "pass(?:word|wd|phrase)|(?<=[a-z][_-])(?:pass|pwd)|(?<=--)(?:pass|pwd)|secret(?:_key_base)?"
          + "|(?:api|access|account|secret|private|encryption|subscription)[_-]?key";
  private static final String SECRET = PASSWORD + "|token|credentials?|authorization|cookie";
  private static final String UNMASKED = "(?!['\"]?\\[masked)";
  private static final String VALUE = UNMASKED + "(?:\"([^\"]++)|'([^']++)|([^\\s'\"&;]++))";
  private static final String OPTIONS = "(?!\\w)[^\\n|;&]{0,300}?[ '\"]";

  /** These secrets could be guessed from a digest, so their masks have none. */
  static final List<Pattern> PASSWORDS =
      Stream.of(
              // A colon and digits are a port, and an @ and a hash or a number are a version.
              "://[^\\s/:\\[]*+:"
                  + UNMASKED
                  + "(?!\\d{1,5}[/?@'\",])([^\\s/\"]+(?=@)|[^\\s@'\"]++(?=@))"
                  + "(?!@(?:sha256:|[\\d-]++(?![\\w.:])))",
              "(?<![\\w-])(?:-[a-zA-Z]{0,4}u(?:=|['\", ]*+)|--(?:proxy-)?user(?:=|['\", ]++))"
                  + "(?!\\d+:\\d)[\\w.@-]*+:"
                  + UNMASKED
                  + "(?!//)([^\\s'\"]++)",
              "(?<![\\w.])\\w++:" + UNMASKED + "([^\\s@]++)(?=@(?:tcp|unix)\\()",
              "(?:(?<!\\w)sqlplus(?!\\w)[^\\n|;&]{0,40}?[ '\"]|oracle:thin:)\\w++/"
                  + UNMASKED
                  + "([^\\s@'\"]++)",
              "(?<!\\w)(?:mysql|mysqldump|mariadb|mariadb-dump)" + OPTIONS + "-p" + VALUE,
              option("sshpass", "-p"),
              option("login", "-p"),
              option("mongosh", "-p"),
              option("mongodump", "-p"),
              option("mongorestore", "-p"),
              option("redis-cli", "-a"),
              option("valkey-cli", "-a"),
              option("sqlcmd", "-P"),
              option("bcp", "-P"),
              option("zip", "-P"),
              option("unzip", "-P"),
              "-----BEGIN [A-Z ]*PRIVATE KEY-----" + UNMASKED + "(.+?)(?=-----END|$)")
          .map(pattern -> compile(pattern, DOTALL))
          .toList();

  /** In each of these, the first group is the secret's name. */
  static final List<Pattern> NAMED =
      Stream.of(
              "(authorization|cookie)\\\\?['\"]?[:=] *+\\\\?+['\"]?+(?:(?:bearer|basic|token) ++)?+"
                  + UNMASKED
                  + "([^'\"\\n\\\\]++)",
              "(" + SECRET + "|(?:;|; )pwd|pwd(?==[^/;]++;)|[?&](?:pwd|pass|sig|jwt))=" + VALUE,
              // These names have many other uses, so the value must also look like a secret.
              "([?&](?:key|code|auth|appid)|signature)=(?=[\\w%+=-]*\\d|[\\w%+=-]{20})"
                  + "(?=[\\w%+=-]{12})(?![^\\s&]*\\.[a-z]{2,7}(?!\\w))"
                  + VALUE,
              "("
                  + SECRET
                  + ")\\\\?['\"](?: ?:|,(?= ?\\\\?['\"](?:basic|bearer) )) ?b?\\\\?['\"]"
                  + UNMASKED
                  + "((?:[^'\"\\\\]|\\\\[^'\"])++)",
              "(" + PASSWORD + "|-token)(?::| =) " + VALUE,
              "(token)(?::| =) (?=['\"]?[\\w.-]*\\d|['\"]?[\\w.-]{16})(?=.{8})" + VALUE,
              "(password|identified by|aws_secret_access_key(?= ))(?: (?=')|(?<=key) )" + VALUE,
              "(?<![\\w-])--[\\w-]{0,40}?(" + SECRET + ")(?:['\"],)? (?!['\"]?-)" + VALUE,
              "(?<!\\w)(bearer) ((?=[\\w.~+/-]*\\d|[\\w.~+/-]{20})[\\w.~+/=-]{6,})")
          .map(pattern -> compile(pattern, CASE_INSENSITIVE))
          .toList();

  static final List<Pattern> TOKENS =
      Stream.of(
              "https?://([\\w-]{16,}(?=(?::[^\\s/@]*+)?@)|[\\w-]++(?=:@))",
              "(?<!\\w)(eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+)",
              "(?<![\\w-])((?:ghp_|gho_|ghs_|ghu_|github_pat_|glpat-|xoxb-|xoxp-|sk-|sk_live_|hf_"
                  + "|AIza)(?=[\\w-]*\\d)(?=[\\w-]*[A-Z])[\\w-]{20,}+)")
          .map(Pattern::compile)
          .toList();

  static final Pattern SECRET_NAME = compile("(?:" + SECRET + "|^pwd|^auth)$", CASE_INSENSITIVE);
  static final Pattern PASSWORD_NAME = compile("pass|pwd|^auth$", CASE_INSENSITIVE);
  static final Pattern PLAIN_VALUE =
      compile("true|false|none|null|yes|no|\\d{1,3}", CASE_INSENSITIVE);
  static final Pattern PARTITION = compile("/[\\w-]*$", 0);

  static final Pattern WEB_PATH = compile("(https?://[^\\s/'\"]*+|with url: )(/[^\\s?#'\"]*+)", 0);
  static final Pattern QUERY =
      compile("(?<=[^\\s?])\\?" + UNMASKED + "(?=[^\\s'\"=]*+=|[\\w%-]{8})[^\\s\"]*[^\\s'\"]", 0);
  static final Pattern SEGMENT = compile("(?<=/)[\\w:=%-]{1,2000}+(?!\\.[a-z]{2,7}(?!\\w))", 0);
  static final Pattern BEFORE_TOKEN =
      compile(
          "(?:[\\w-]*[_-])?(?:(?:web)?hooks?|tokens?|keys?|secrets?|reset|verify|confirm|invites?"
              + "|activate|unsubscribe)(?:[_-](?:password|email|account))?",
          CASE_INSENSITIVE);
  static final Pattern CODE = compile("(?=.*\\d)(?=.*[A-Za-z])[\\w:=-]{7,}", 0);
  static final Pattern RANDOM =
      compile(
          "(?i:[0-9a-f]{32,})|(?=.*[a-z])(?=(?:.*?[A-Z]){3})(?=.*\\d|.*[A-Z]{2}.*[A-Z]{2})"
              + ".*?[\\p{L}\\p{N}]{16}.*",
          0);

  private CredentialPatterns() {}

  private static String option(String program, String flag) {
    return "(?<!\\w)" + program + OPTIONS + flag + "['\",]*+ " + VALUE;
  }

  /** Compiles a pattern with Python's classes of characters, which differ a little from Java's. */
  private static Pattern compile(String given, int flags) {
    String pattern = given.replace("\\w", "[\\p{L}\\p{N}_]").replace("\\s", "[\\s\\x1c-\\x1f]");
    return Pattern.compile(pattern, flags | UNICODE_CHARACTER_CLASS | UNIX_LINES);
  }
}
