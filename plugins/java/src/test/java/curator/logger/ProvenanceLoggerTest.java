package curator.logger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Checks the logger's settings, and that nothing it is given makes it throw. */
class ProvenanceLoggerTest {
  @RegisterExtension final Log log = new Log();
  private final ProvenanceLogger prov = ProvenanceLogger.forService("shop");

  private static final class Unprintable extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new IllegalStateException("no text");
    }
  }

  @Test
  void nullsAndEmptyIdsLoseOnlyThemselves() {
    prov.log((ProvRecord[]) null);
    prov.log(null, Entity.of(""), Entity.of("kept").with("n", 1).with(null, 2));
    new Messages(prov).sending(null, (Vertex[]) null);
    prov.activity(null)
        .used((Entity[]) null)
        .used(Entity.file(null), Entity.version("rates", null))
        .run(
            step -> {
              step.generatedFrom(null, (Entity[]) null);
              step.generated(null, Entity.of("output"));
              step.dependsOn(null);
            });
    assertEquals(Map.of("n", "1"), log.vertex("kept"));
    assertTrue(log.ancestors("output").containsAll(log.labelled("null")));
    assertEquals("ok", log.only("null").get("curator:status"));
    assertTrue(log.takeWarnings().contains("an entity was not logged"));
  }

  @Test
  void objectsThatCannotBePrintedAreNamed() {
    Map<String, Object> loop = new HashMap<>();
    loop.put("self", loop);
    prov.activity("load")
        .attribute("loop", loop)
        .attribute("odd", new Unprintable())
        .run(step -> step.fail(new Unprintable()));
    assertEquals("<unprintable HashMap>", log.only("load").get("loop"));
    assertEquals("<unprintable Unprintable>", log.only("load").get("odd"));
    assertEquals("<unprintable>", log.only("load").get("curator:exception_text"));
  }

  @Test
  void decimalWithHugeExponentStaysShort() {
    prov.log(Entity.of("order").with("price", new BigDecimal("1e999999999")));
    assertTrue(log.vertex("order").get("price").contains("1E+999999999"));
  }

  @Test
  void decimalIsBoundedByItsFirstDigitAsInPython() {
    prov.log(Entity.of("order").with("price", new BigDecimal("1.5e-60000")));
    assertTrue(log.vertex("order").get("price").contains("xsd:decimal"));
  }

  @Test
  void charactersAreOneTextAndMaskedAsSuch() {
    prov.log(
        Entity.of("login")
            .with("password", "pin2468".toCharArray())
            .with("url", "redis://:hunter2@cache".toCharArray()));
    assertEquals(
        Map.of("password", "[masked]", "url", "redis://:[masked]@cache"), log.vertex("login"));
  }

  @Test
  void appenderThatThrowsDoesNotReachTheApplication() {
    var broken =
        new AppenderBase<ILoggingEvent>() {
          @Override
          protected void append(ILoggingEvent event) {
            throw new NoClassDefFoundError("encoder");
          }
        };
    broken.start();
    ((Logger) LoggerFactory.getLogger("broken")).addAppender(broken);
    assertEquals("done", ProvenanceLogger.forService("broken").activity("a").call(step -> "done"));
    assertTrue(log.takeWarnings().contains("NoClassDefFoundError: encoder"));
  }

  @Test
  void droppedLinesAreReportedOnceAndLeaveGap() {
    Logger quiet = (Logger) LoggerFactory.getLogger("quiet");
    ProvenanceLogger logger = ProvenanceLogger.forService("quiet");
    quiet.setLevel(Level.WARN);
    logger.activity("load").run(step -> {});
    quiet.setLevel(Level.INFO);
    logger.close();
    assertEquals(
        "curator: provenance lines are dropped: set the logger quiet.prov to INFO",
        log.takeWarnings().strip());
    assertTrue(log.lines().get(0).contains(" seq=3 "));
  }

  @Test
  void redactorSeesValuesExceptionsAndNotes() {
    Redactor redactor =
        (name, value) -> {
          if (name.equals("card")) {
            throw new IllegalArgumentException(value.toString());
          }
          return value instanceof String text ? text.replace("4111", "#") : value;
        };
    ProvenanceLogger.builder("shop")
        .redactor(redactor)
        .build()
        .activity("pay")
        .attribute("card", "4111")
        .attribute("memo", "paid by 4111")
        .run(
            step -> {
              step.progress(1, 1, "charging 4111");
              step.fail(new IOException("4111 was declined"));
            });
    String warnings = log.takeWarnings();
    assertTrue(warnings.contains("the attribute card was left out"));
    // A random id may have the same digits.
    assertFalse((log.lines() + warnings).matches("(?s).*([ \"]|%20)4111[ \"].*"));
    assertEquals("paid by #", log.only("pay").get("memo"));
    assertEquals("# was declined", log.only("pay").get("curator:exception_text"));
  }

  @Test
  @Timeout(60)
  void heartbeatStopsAtCloseAndLaterLinesHaveNewSource() throws InterruptedException {
    ProvenanceLogger beating =
        ProvenanceLogger.builder("shop").heartbeat(Duration.ofMillis(30)).build();
    while (log.lines().size() < 2) {
      Thread.sleep(5);
    }
    beating.close();
    Thread.sleep(50);
    beating.log(Entity.of("late"));
    List<String> lines = log.lines();
    String last = lines.get(lines.size() - 2);
    String late = lines.get(lines.size() - 1);
    assertTrue(last.contains(" heartbeat=0.03 closed=true "), last);
    assertTrue(late.contains(" seq=1 "));
    assertNotEquals(last.split(" ")[1], late.split(" ")[1]);
  }

  @Test
  void badSettingsThrowAtStartUp() {
    ProvenanceLogger.Builder builder = ProvenanceLogger.builder("shop");
    assertThrows(IllegalArgumentException.class, () -> ProvenanceLogger.forService(" "));
    assertThrows(IllegalArgumentException.class, () -> builder.key(null));
    assertThrows(IllegalArgumentException.class, () -> builder.heartbeat(Duration.ZERO));
  }

  @Test
  void fileIsNamedByItsAbsolutePathAndRewritingGivesNewVersion(@TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("a.csv"), "1");
    // Only a file that has settled is cached.
    Thread.sleep(30);
    String before = Entity.file(folder.resolve("x/../a.csv")).id();
    assertEquals(before, Entity.file(file).id());
    assertTrue(before.startsWith(file + "@sha256:"));
    var modified = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(Files.writeString(file, "2"), modified);
    Thread.sleep(30);
    assertNotEquals(before, Entity.file(file).id());
  }
}
