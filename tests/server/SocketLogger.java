import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

public class SocketLogger {
    public static void main(String[] arguments) {
        Logger log = LogManager.getLogger("shop.Till");
        log.info("@prov: {\"used\":{\"_:1\":{\"prov:activity\":\"sale\",\"prov:entity\":\"cart\"}}}");
        log.error("drawer stuck [prov=sale]", new IllegalStateException("jammed"));
        log.warn("caf\u00e9 closes");
        LogManager.shutdown();
    }
}
