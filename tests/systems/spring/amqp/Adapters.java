package shop;

import org.springframework.amqp.core.AmqpTemplate;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.amqp.dsl.Amqp;
import org.springframework.integration.dsl.IntegrationFlow;

@Configuration
class Adapters {
  @Bean
  IntegrationFlow inbound(ConnectionFactory broker) {
    return IntegrationFlow.from(
            Amqp.inboundAdapter(broker, "orders") /* The option from docs/java.md goes here. */)
        .channel("orders")
        .get();
  }

  @Bean
  IntegrationFlow outbound(AmqpTemplate broker) {
    return IntegrationFlow.from("priced")
        .handle(Amqp.outboundAdapter(broker).routingKey("priced"))
        .get();
  }
}
