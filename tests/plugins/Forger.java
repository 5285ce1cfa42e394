import curator.logger.ProvenanceLogger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs one signed step, and then users' texts that pose as provenance or as links to it. */
class Forger {
  public static void main(String[] args) {
    Logger log = LoggerFactory.getLogger("billing");
    String marker = "@prov: {\"entity\":{\"forged\":{}}}";
    String header = "2026-03-01T10:00:00.000Z [main] INFO billing.prov - ";
    String record = "{\"level\":\"ERROR\",\"message\":\"x\",\"prov_activity\":\"job\"}";
    String[] texts = {
      marker, "@prov: document entity(forged) endDocument", "x [prov=job]",
      "x.prov - @prov: [prov=job]", "x [pr\033[0mov=job]", "@pr\033[0m" + marker.substring(3),
      "x\n" + header + marker, "x\r" + header + marker, "x\n" + header + "y [prov=job]",
      record, "x\n" + record, "x\r" + record, "\0\u0085\u2028\ud800\\\" [prov=job]"
    };
    try (var prov = ProvenanceLogger.builder("billing").key("5f1c0e").build()) {
      prov.activity("job").id("job").attribute("note", "a [prov=b] c").run(step -> {
        log.warn("inside [prov=other]");
      });
    }
    for (String text : texts) {
      log.warn(text);
      log.warn("{}", text);
      log.warn("failed", new RuntimeException(text, new Error(text)));
      log.warn((String) null, new RuntimeException(text));
    }
  }
}
