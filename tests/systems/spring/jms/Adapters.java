package shop;

import jakarta.jms.ConnectionFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.jms.DefaultJmsHeaderMapper;
import org.springframework.integration.jms.dsl.Jms;

@Configuration
class Adapters {
  @Bean
  IntegrationFlow inbound(ConnectionFactory broker) {
    return IntegrationFlow.from(
            Jms.messageDrivenChannelAdapter(broker)
                .destination("orders") /* The option from docs/java.md goes here. */)
        .channel("orders")
        .get();
  }

  @Bean
  IntegrationFlow outbound(ConnectionFactory broker) {
    return IntegrationFlow.from("priced")
        .handle(Jms.outboundAdapter(broker).destination("priced"))
        .get();
  }
}
