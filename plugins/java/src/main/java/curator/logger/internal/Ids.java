package curator.logger.internal;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Makes new ids. Those that sort by time keep the stores' indexes compact. */
public final class Ids {
  private record Millisecond(long time, long highBits, AtomicLong lowBits) {}

  private static final SecureRandom RANDOM = new SecureRandom();
  private static volatile Millisecond latest = begin(0);

  private static final boolean[] IS_OF_UUID = new boolean[128];

  static {
    "0123456789abcdef-".chars().forEach(each -> IS_OF_UUID[each] = true);
  }

  private Ids() {}

  /** Returns a UUIDv7 that counts up from a random start each millisecond (RFC 9562, method 2). */
  public static String next() {
    long now = System.currentTimeMillis();
    Millisecond current = latest;
    if (current.time() != now) {
      current = begin(now);
      latest = current;
    }
    return new UUID(current.highBits(), current.lowBits().getAndIncrement()).toString();
  }

  /** Returns 16 random hex digits. */
  public static String randomHex() {
    return HexFormat.of().toHexDigits(RANDOM.nextLong());
  }

  /** Returns whether the text has only the characters of a UUID, and is not empty. */
  public static boolean isHexAndHyphens(String text) {
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      if (each >= IS_OF_UUID.length || !IS_OF_UUID[each]) {
        return false;
      }
    }
    return !text.isEmpty();
  }

  private static Millisecond begin(long time) {
    long highBits = time << 16 | 0x7000 | RANDOM.nextInt(0x1000);
    // The top bits are the variant, and a zero after them leaves the counter room to grow.
    return new Millisecond(time, highBits, new AtomicLong(1L << 63 | RANDOM.nextLong() >>> 3));
  }
}
