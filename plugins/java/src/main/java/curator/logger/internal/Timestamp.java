package curator.logger.internal;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Pattern;

/** A time that the logger read from the clock, and so need not check. PROV has microseconds. */
public record Timestamp(String text) {
  private record Second(long epochSecond, String text) {}

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT);
  private static final Pattern XSD_FORM =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?"
              + "(?:Z|[+-](?:0\\d|1[0-3]):[0-5]\\d|[+-]14:00)?");

  // Formatting a date is slow, and the logger asks for the same second many times over.
  private static volatile Second latest = new Second(Long.MIN_VALUE, "");

  /** Returns the present time, in UTC. */
  public static Timestamp now() {
    Instant now = Instant.now();
    Second second = latest;
    if (second.epochSecond() != now.getEpochSecond()) {
      second = new Second(now.getEpochSecond(), SECONDS.format(now.atOffset(ZoneOffset.UTC)));
      latest = second;
    }
    return new Timestamp(second.text() + fraction(now.getNano()) + "Z");
  }

  /** Formats an application's time, with no fraction if it is a whole second. */
  public static String format(LocalDateTime time) {
    return SECONDS.format(time) + (time.getNano() < 1000 ? "" : fraction(time.getNano()));
  }

  /** Returns whether PROV tools can read the text as an {@code xsd:dateTime}. */
  public static boolean isWellFormed(String text) {
    try {
      DateTimeFormatter.ISO_DATE_TIME.parse(text);
      return XSD_FORM.matcher(text).matches();
    } catch (DateTimeParseException malformed) {
      return false;
    }
  }

  private static String fraction(int nanoseconds) {
    return "." + Integer.toString(1_000_000 + nanoseconds / 1000).substring(1);
  }

  @Override
  public String toString() {
    return text;
  }
}
