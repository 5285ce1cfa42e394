import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.Collectors;
import org.apache.accumulo.minicluster.MemoryUnit;
import org.apache.accumulo.minicluster.ServerType;
import org.apache.accumulo.miniclusterImpl.MiniAccumuloClusterImpl;
import org.apache.accumulo.miniclusterImpl.MiniAccumuloConfigImpl;

/**
 * Runs a MiniAccumuloCluster with two tablet servers until its input ends.
 *
 * <p>At the start, and after each line of input, it starts those of ZooKeeper, the manager and
 * the tablet servers that are not running. It then prints ZooKeeper's address and their process ids.
 */
public class Cluster {
  private static final List<ServerType> RESTARTED =
      List.of(ServerType.ZOOKEEPER, ServerType.MANAGER, ServerType.TABLET_SERVER);

  // Hadoop's usual local file system buffers what is synced, so a kill would lose it.
  private static final String CORE_SITE =
      "<configuration><property><name>fs.file.impl</name>"
          + "<value>org.apache.hadoop.fs.RawLocalFileSystem</value></property></configuration>";

  public static void main(String[] arguments) throws Exception {
    var config = new MiniAccumuloConfigImpl(new File(arguments[0]), arguments[1]);
    config.setInstanceName("test").setNumTservers(2).setZooKeeperStartupTime(120_000);
    config.setMemory(ServerType.TABLET_SERVER, 1024, MemoryUnit.MEGABYTE);
    config.setSiteConfig(
        Map.of(
            "rpc.bind.addr", "127.0.0.1",
            "instance.zookeeper.timeout", "10s",
            "manager.recovery.delay", "1s",
            "general.micrometer.enabled", "false",
            "tserver.memory.maps.max", "256M",
            "tserver.cache.data.size", "128M",
            "tserver.cache.index.size", "64M",
            "gc.cycle.delay", "1m"));
    config.setSystemProperties(Map.of("log4j2.level", "WARN"));
    var cluster = new MiniAccumuloClusterImpl(config);
    Files.writeString(config.getConfDir().toPath().resolve("core-site.xml"), CORE_SITE);
    cluster.start();
    var control = cluster.getClusterControl();
    var input = new Scanner(System.in);
    do {
      var line = new StringBuilder(cluster.getZooKeepers());
      for (ServerType type : RESTARTED) {
        control.refreshProcesses(type);
        control.start(type);
        line.append(
            control.getProcesses(type).stream()
                .map(process -> " " + process.pid())
                .collect(Collectors.joining()));
      }
      System.out.println(line);
    } while (input.hasNextLine() && input.nextLine() != null);
    System.exit(0);
  }
}
