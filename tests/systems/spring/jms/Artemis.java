package shop;

import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/** Runs a broker that speaks JMS and STOMP on the given port. */
public class Artemis {
  public static void main(String[] args) throws Exception {
    Configuration settings =
        new ConfigurationImpl()
            .setPersistenceEnabled(false)
            .setSecurityEnabled(false)
            .setMaxDiskUsage(-1)
            .addAcceptorConfiguration("tcp", "tcp://127.0.0.1:" + args[0]);
    for (String queue : new String[] {"orders", "priced"}) {
      settings.addQueueConfiguration(
          QueueConfiguration.of(queue).setRoutingType(RoutingType.ANYCAST));
    }
    new EmbeddedActiveMQ().setConfiguration(settings).start();
    Thread.currentThread().join();
  }
}
