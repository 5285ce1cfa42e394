package curator.logger;

import static java.nio.charset.StandardCharsets.UTF_8;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Faults;
import curator.logger.internal.SafeText;
import curator.logger.internal.Terms;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a service's provenance through the SLF4J logger {@code <service>.prov}, at INFO.
 *
 * <pre>{@code
 * ProvenanceLogger prov = ProvenanceLogger.forService("billing");
 * prov.activity("invoice").used(Entity.file(order)).run(step -> {
 *   writeInvoice(order, invoice);
 *   step.generated(Entity.file(invoice));
 * });
 * }</pre>
 *
 * <p>Make one for each service, and share it among threads. Once it is built, it never throws an
 * exception of its own: it reports its problems on standard error, and a record that cannot be
 * written does not affect the others.
 */
public final class ProvenanceLogger implements AutoCloseable {
  final Agent agent;

  /** The attributes that say where each step ran. */
  final Attributes place;

  private final Logger log;
  private final Redactor redactor;
  private final LineWriter.Identity identity;
  private final List<String> processParent;
  private volatile LineWriter writer;

  private ProvenanceLogger(Builder builder) {
    log = LoggerFactory.getLogger(builder.service + ".prov");
    redactor = builder.redactor;
    identity = new LineWriter.Identity(builder.service, hostName(), builder.key);
    agent = Agent.service(builder.service);
    place = Attributes.NONE.with(Terms.SERVICE, builder.service).with(Terms.HOST, identity.host());
    processParent = decodedWords(System.getenv().getOrDefault("CURATOR_PARENT", ""));
    writer = new LineWriter(log, identity, builder.heartbeat);
  }

  /**
   * Returns a logger with the default settings.
   *
   * @throws IllegalArgumentException if the name is blank
   */
  public static ProvenanceLogger forService(String service) {
    return builder(service).build();
  }

  /**
   * Returns a builder, for a logger that signs, redacts or has a heartbeat.
   *
   * @throws IllegalArgumentException if the name is blank
   */
  public static Builder builder(String service) {
    return new Builder(service);
  }

  /** Describes a step, which begins when the builder runs or starts it. */
  public StepBuilder activity(String name) {
    return new StepBuilder(this, String.valueOf(name));
  }

  /** Writes these vertices and relations, in as few lines as the size limit allows. */
  public void log(ProvRecord... records) {
    logInBundle(null, records);
  }

  /** Writes these records as statements of a PROV bundle. */
  public void logInBundle(Entity bundle, ProvRecord... records) {
    if (records != null) {
      List<ProvRecord> given = Arrays.stream(records).filter(Objects::nonNull).toList();
      write(given, bundle == null ? null : bundle.id());
    }
  }

  /**
   * Writes a last line, which tells Curator that none is missing, and stops the heartbeat. Later
   * records are still written, under a new {@code src}.
   */
  @Override
  public synchronized void close() {
    if (!writer.isClosed()) {
      writer.close();
    }
  }

  void write(List<ProvRecord> records) {
    write(records, null);
  }

  private void write(List<ProvRecord> records, String bundle) {
    try {
      List<ProvRecord> stated = records;
      if (redactor != null) {
        stated = records.stream().map(record -> SafeRecords.redacted(record, redactor)).toList();
      }
      for (String document : Documents.of(stated, bundle, writer.room)) {
        openWriter().write("", document);
      }
    } catch (Throwable problem) {
      Faults.warn("provenance was not logged", problem);
    }
  }

  /** Writes a line that has these words, then the note if it is not null, and no records. */
  void writeWords(String words, String note) {
    try {
      Attribute given = new Attribute("note", Values.of("note", note));
      Attribute kept = redactor == null ? given : SafeRecords.redacted(given, redactor);
      String text = String.join(" ", kept.values().stream().map(Values::text).toList());
      String last = text.isEmpty() ? "" : LineWriter.word("note", SafeText.ofNote(text));
      openWriter().write(words + last, ProvJson.EMPTY);
    } catch (Throwable problem) {
      Faults.warn("progress was not logged", problem);
    }
  }

  /** Returns the activity that this whole process runs in, as under {@code curator run}. */
  Nest processNest() {
    if (processParent.isEmpty()) {
      return null;
    }
    return Nest.elsewhere(
        processParent.get(0), processParent.size() > 1 ? processParent.get(1) : null);
  }

  private LineWriter openWriter() {
    if (writer.isClosed()) {
      synchronized (this) {
        if (writer.isClosed()) {
          // This one promises no heartbeat, since nothing may ever close it.
          writer = new LineWriter(log, identity, null);
        }
      }
    }
    return writer;
  }

  private static List<String> decodedWords(String text) {
    List<String> words = new ArrayList<>();
    try {
      for (String word : text.isBlank() ? new String[0] : text.strip().split("\\s+")) {
        words.add(URLDecoder.decode(word.replace("+", "%2B"), UTF_8));
      }
    } catch (IllegalArgumentException problem) {
      Faults.warn("CURATOR_PARENT is not percent-encoded", problem);
    }
    return words;
  }

  private static String hostName() {
    // Java's own call looks the name up, which is slow or fails where DNS does not know it.
    Path linux = Path.of("/proc/sys/kernel/hostname");
    try {
      return Files.exists(linux)
          ? Files.readString(linux).strip()
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException problem) {
      Faults.warn("the host's name is unknown", problem);
      return null;
    }
  }

  /** The settings of a logger. A bad setting throws, so that it shows as the service starts. */
  public static final class Builder {
    private static final Duration SHORTEST_HEARTBEAT = Duration.ofMillis(10);

    private final String service;
    private SecretKey key;
    private Duration heartbeat;
    private Redactor redactor;

    private Builder(String service) {
      if (service == null || service.isBlank()) {
        throw new IllegalArgumentException("The service needs a name.");
      }
      this.service = service;
    }

    /**
     * Signs each line with this secret, less any white space around it.
     *
     * @throws IllegalArgumentException if the secret is null or blank
     */
    public Builder key(String secret) {
      if (secret == null || secret.trim().isEmpty()) {
        throw new IllegalArgumentException("The signing key is missing or empty.");
      }
      key = new SecretKeySpec(secret.trim().getBytes(UTF_8), "HmacSHA256");
      return this;
    }

    /**
     * Promises a line in every such interval, so that Curator can tell a dead process from a slow
     * step. A daemon thread keeps the promise until the logger is closed.
     *
     * @throws IllegalArgumentException if the interval is under 10 ms
     */
    public Builder heartbeat(Duration interval) {
      if (interval == null || interval.compareTo(SHORTEST_HEARTBEAT) < 0) {
        throw new IllegalArgumentException("The heartbeat must be 10 ms or longer.");
      }
      heartbeat = interval;
      return this;
    }

    /** Passes each attribute's values through this function before they are written. */
    public Builder redactor(Redactor redactor) {
      this.redactor = Objects.requireNonNull(redactor, "redactor");
      return this;
    }

    /** Returns the logger. */
    public ProvenanceLogger build() {
      return new ProvenanceLogger(this);
    }
  }
}
