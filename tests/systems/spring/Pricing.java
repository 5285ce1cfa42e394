package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.dsl.IntegrationFlow;

/** Prices the orders that arrive on one channel. It has no code for provenance. */
@SpringBootApplication
public class Pricing {
  private static final Logger log = LoggerFactory.getLogger(Pricing.class);

  public static void main(String[] args) {
    SpringApplication.run(Pricing.class, args);
  }

  @Bean
  IntegrationFlow prices() {
    return IntegrationFlow.from("orders")
        .transform(order -> order instanceof byte[] bytes ? new String(bytes, UTF_8) : order)
        .channel(channels -> channels.queue("price"))
        .<String, String>transform(Pricing::price)
        .channel("priced")
        .get();
  }

  private static String price(String country) {
    if (country.equals("CH")) {
      log.warn("no tax rate for {}", country);
      return country + " 100";
    }
    return country + " 120";
  }
}
