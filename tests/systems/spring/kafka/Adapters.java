package shop;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.kafka.dsl.Kafka;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;

@Configuration
class Adapters {
  @Bean
  IntegrationFlow inbound(ConsumerFactory<?, ?> broker) {
    return IntegrationFlow.from(Kafka.messageDrivenChannelAdapter(broker, "orders"))
        .channel("orders")
        .get();
  }

  @Bean
  IntegrationFlow outbound(KafkaTemplate<?, ?> broker) {
    return IntegrationFlow.from("priced")
        .handle(Kafka.outboundChannelAdapter(broker).topic("priced"))
        .get();
  }
}
