package curator.logger.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports the logger's own problems without throwing into the application. They go to standard
 * error, because the problem may be that logging does not work.
 */
public final class Faults {
  private static final int MOST_REMEMBERED = 1000;
  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  private Faults() {}

  /** Reports a problem, unless it has been reported lately. */
  public static void warn(String problem) {
    if (REPORTED.size() >= MOST_REMEMBERED) {
      REPORTED.clear();
    }
    if (REPORTED.add(problem)) {
      System.err.println("curator: " + problem);
    }
  }

  /** Reports what was lost, and the exception that caused it. */
  public static void warn(String what, Throwable cause) {
    String text;
    try {
      text = SafeText.ofException(cause, 300);
    } catch (Throwable again) {
      // Masking can fail as the first call did, when the stack or the heap is full.
      text = "";
    }
    warn(what + ": " + cause.getClass().getSimpleName() + ": " + text);
  }
}
