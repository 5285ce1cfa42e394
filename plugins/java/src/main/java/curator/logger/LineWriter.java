package curator.logger;

import static java.nio.charset.StandardCharsets.UTF_8;

import curator.logger.internal.Ascii;
import curator.logger.internal.Faults;
import curator.logger.internal.Ids;
import java.math.BigDecimal;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import org.slf4j.Logger;

/** Writes one producer's lines, which share a random {@code src} and count up by {@code seq}. */
final class LineWriter {
  /** What a logger reports about itself, and the key that signs its lines, which may be null. */
  record Identity(String service, String host, SecretKey key) {}

  private static final String MARKER = "@prov: ";

  /** Pipes interleave writes above 4,096 bytes. The difference leaves room for the log format. */
  private static final int MAX_LINE_BYTES = 3500;

  /** There are more beats than promised, so that one can be late or held up by the shipper. */
  private static final int BEATS_PER_INTERVAL = 3;

  /** The bytes that are left for a document on any line, after its words and its signature. */
  final int room;

  private final Logger log;
  private final SecretKey key;
  private final String opening = "src=" + Ids.randomHex() + " seq=";
  private final AtomicLong seq = new AtomicLong();
  private final String introduction;
  private final String serviceWord;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread heart;

  /** Makes a writer, which starts a thread unless the heartbeat is null. */
  LineWriter(Logger log, Identity identity, Duration heartbeat) {
    this.log = log;
    key = identity.key();
    introduction =
        word("service", identity.service())
            + word("host", identity.host())
            + word("pid", ProcessHandle.current().pid())
            + word("heartbeat", heartbeat == null ? null : seconds(heartbeat));
    // A signed line names its service, which tells the reader whose key to try.
    serviceWord = key == null ? "" : word("service", identity.service());
    room = Math.max(MAX_LINE_BYTES - 60 - introduction.length() - (key == null ? 0 : 70), 1);
    heart = heartbeat == null ? null : new Thread(() -> beat(heartbeat), "curator-heartbeat");
    if (heart != null) {
      heart.setDaemon(true);
      heart.start();
    }
  }

  /** Returns {@code name=value} and a space, or nothing if the value is null. */
  static String word(String name, Object value) {
    return value == null ? "" : name + "=" + Ascii.encoded(value.toString()) + " ";
  }

  void write(String words, String document) {
    writeLine(words, document, false);
  }

  boolean isClosed() {
    return closing.getCount() == 0;
  }

  /** Writes the last line, which tells a reader that no lines are missing at the end. */
  void close() {
    closing.countDown();
    try {
      if (heart != null) {
        // Its appender may be stuck.
        heart.join(1000);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    writeLine("closed=true ", ProvJson.EMPTY, true);
  }

  private void writeLine(String words, String document, boolean introduces) {
    // A dropped line still takes its number, so that the gap shows.
    long number = seq.incrementAndGet();
    try {
      if (!log.isInfoEnabled()) {
        Faults.warn("provenance lines are dropped: set the logger " + log.getName() + " to INFO");
        return;
      }
      String own = introduces || number == 1 ? introduction : serviceWord;
      String mac = key == null ? "" : sign(opening + number + " " + own + words + document);
      log.info(MARKER + opening + number + " " + own + words + mac + document);
    } catch (Throwable problem) {
      Faults.warn("a provenance line was not written", problem);
    }
  }

  private String sign(String content) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(key.getAlgorithm());
    mac.init(key);
    return word("mac", HexFormat.of().formatHex(mac.doFinal(content.getBytes(UTF_8))));
  }

  private void beat(Duration interval) {
    try {
      while (!closing.await(interval.toMillis() / BEATS_PER_INTERVAL, TimeUnit.MILLISECONDS)) {
        writeLine("", ProvJson.EMPTY, true);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static String seconds(Duration duration) {
    return BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString();
  }
}
