package curator.logger.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Prints a failed step's stack trace much as Java does, but masked and short enough for a line. */
public final class StackTraces {
  private record Size(int frames, int textBytes) {}

  private static final List<Size> SIZES =
      List.of(
          new Size(30, 600),
          new Size(20, 400),
          new Size(14, 300),
          new Size(9, 200),
          new Size(6, 200),
          new Size(3, 150),
          new Size(1, 100));
  private static final int MOST_EXCEPTIONS = 3;
  private static final int MOST_CAUSES_READ = 100;

  private StackTraces() {}

  /** Returns the fullest trace that fits in a line. */
  public static String of(Throwable error) {
    List<Throwable> chain = chainOf(error);
    String text = "";
    for (Size size : SIZES) {
      StringJoiner exceptions = new StringJoiner("\nCaused by: ");
      chain.forEach(each -> exceptions.add(print(each, size)));
      text = exceptions.toString();
      if (SafeText.fits(text, SafeText.MAX_EXCEPTION_BYTES)) {
        break;
      }
    }
    return text;
  }

  /** Returns the exception and its deepest causes. Those between them are usually wrappers. */
  private static List<Throwable> chainOf(Throwable error) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Throwable> chain = new ArrayList<>();
    Throwable each = error;
    while (each != null && seen.size() < MOST_CAUSES_READ && seen.add(each)) {
      if (chain.size() == MOST_EXCEPTIONS) {
        chain.remove(1);
      }
      chain.add(each);
      each = each.getCause();
    }
    return chain;
  }

  private static String print(Throwable error, Size size) {
    String message = SafeText.ofException(error, size.textBytes());
    StringBuilder text = new StringBuilder(error.getClass().getName());
    text.append(message.isEmpty() ? "" : ": ").append(message);
    StackTraceElement[] frames = error.getStackTrace();
    for (int at = 0; at < Math.min(frames.length, size.frames()); at++) {
      text.append("\n\tat ").append(frames[at]);
    }
    if (frames.length > size.frames()) {
      text.append("\n\t... ").append(frames.length - size.frames()).append(" more");
    }
    return text.toString();
  }
}
