package curator.logger.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curator.logger.Entity;
import curator.logger.Log;
import curator.logger.Messages;
import curator.logger.ProvenanceLogger;
import curator.logger.Step;
import curator.logger.StepContext;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.integration.channel.AbstractMessageChannel;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.channel.interceptor.WireTap;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.config.GlobalChannelInterceptor;
import org.springframework.integration.core.MessagingTemplate;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.IntegrationFlowBuilder;
import org.springframework.integration.dsl.MessageChannels;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.SubscribableChannel;
import org.springframework.messaging.support.ChannelInterceptor;
import org.springframework.messaging.support.InterceptableChannel;

/** Runs real flows. Each logs the payloads that it works on, which shows the step for each. */
@Timeout(60)
class ProvenanceInterceptorTest {
  @RegisterExtension final Log log = new Log();
  private final ProvenanceLogger prov = ProvenanceLogger.forService("shop");
  private final AnnotationConfigApplicationContext spring =
      new AnnotationConfigApplicationContext();
  private final ExecutorService pool = Executors.newSingleThreadExecutor();
  private final BlockingQueue<Message<?>> results = new LinkedBlockingQueue<>();
  private final MessageHandler collector = results::add;

  @Configuration(proxyBeanMethods = false)
  @EnableIntegration
  static class Recording {
    @Bean
    @GlobalChannelInterceptor
    ProvenanceInterceptor interceptor(ProvenanceLogger prov) {
      return new ProvenanceInterceptor(prov);
    }
  }

  @AfterEach
  void stop() throws InterruptedException {
    pool.shutdown();
    pool.awaitTermination(30, TimeUnit.SECONDS);
    spring.close();
  }

  private void start(UnaryOperator<IntegrationFlowBuilder> flow) {
    spring.register(Recording.class);
    spring.registerBean(ProvenanceLogger.class, () -> prov);
    spring.registerBean(IntegrationFlow.class, () -> flow.apply(IntegrationFlow.from("in")).get());
    spring.refresh();
  }

  private String send(Object payload) {
    String id = UUID.randomUUID().toString();
    send(payload, Messages.HEADER, id);
    return id;
  }

  private void send(Object payload, String header, Object value) {
    Message<?> message = MessageBuilder.withPayload(payload).setHeader(header, value).build();
    spring.getBean("in", MessageChannel.class).send(message);
  }

  private static String work(String payload) {
    LoggerFactory.getLogger("app").warn(payload);
    if (payload.equals("bad")) {
      throw new IllegalStateException("no price");
    } else if (payload.equals("fatal")) {
      throw new AssertionError("no price");
    }
    return payload;
  }

  private Set<String> lineageOfNextResult() throws InterruptedException {
    return log.ancestors((String) results.take().getHeaders().get(Messages.HEADER));
  }

  /** Starts a flow that works on what it takes from a channel of this kind, which it returns. */
  private AbstractMessageChannel startWith(String kind) {
    AbstractMessageChannel channel =
        switch (kind) {
          case "direct" -> MessageChannels.direct().getObject();
          case "executor" -> MessageChannels.executor(pool).getObject();
          case "queue" -> MessageChannels.queue().getObject();
          case "topic" -> MessageChannels.publishSubscribe().getObject();
          default -> MessageChannels.publishSubscribe(pool).getObject();
        };
    start(
        flow ->
            flow.channel(channel)
                .<String>handle(
                    (payload, headers) -> work(payload),
                    end -> {
                      if (kind.equals("queue")) {
                        end.poller(poller -> poller.fixedDelay(5).receiveTimeout(5));
                      }
                    })
                .handle(collector));
    return channel;
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "executor", "queue", "topic", "topic with executor"})
  void outputDescendsFromItsOwnInputAndHandler(String kind) throws InterruptedException {
    startWith(kind);
    String first = send("a");
    String second = send("b");
    assertTrue(lineageOfNextResult().containsAll(List.of(first, log.linkOf("a"))));
    Set<String> lineage = lineageOfNextResult();
    assertTrue(lineage.containsAll(List.of(second, log.linkOf("b"))));
    assertFalse(lineage.contains(first) || lineage.contains(log.linkOf("a")));
    assertTrue(Step.current().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "executor", "queue", "topic", "topic with executor"})
  void channelWithSeveralOfTheInterceptorRecordsOnce(String kind) throws InterruptedException {
    AbstractMessageChannel channel = startWith(kind);
    channel.addInterceptor(new WireTap(tap()));
    channel.addInterceptor(spring.getBean(ProvenanceInterceptor.class));
    channel.addInterceptor(new ProvenanceInterceptor(prov));
    for (String payload : List.of("a", "b")) {
      String id = send(payload);
      assertTrue(lineageOfNextResult().containsAll(List.of(id, log.linkOf(payload))));
    }
    stop();
    String name = log.vertex(log.linkOf("a")).get("prov:label");
    assertEquals(List.of(log.linkOf("a"), log.linkOf("b")), log.labelled(name));
    assertEquals(2, log.labelled("message on " + channel.getComponentName()).size());
    assertEquals("ok", log.vertex(log.linkOf("a")).get("curator:status"));
    assertTrue(log.lines().stream().noneMatch(line -> line.contains("failed")));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void repeatedInterceptorSurvivesRefusalsAndLoops() {
    start(
        flow ->
            flow.handle(
                message -> {
                  if (message.getPayload().equals("outer")) {
                    send("refused");
                    send("inner");
                  }
                  worked(message);
                }));
    InterceptableChannel in = spring.getBean("in", InterceptableChannel.class);
    in.addInterceptor(
        new ChannelInterceptor() {
          @Override
          public Message<?> preSend(Message<?> message, MessageChannel channel) {
            return message.getPayload().equals("refused") ? null : message;
          }
        });
    in.addInterceptor(spring.getBean(ProvenanceInterceptor.class));
    send("outer");
    List<String> steps = log.labelled("in");
    assertEquals(
        List.of("ok", "failed", "ok"),
        steps.stream().map(step -> log.vertex(step).get("curator:status")).toList());
    assertEquals(steps.get(0), log.linkOf("outer"));
    assertEquals(steps.get(2), log.linkOf("inner"));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void readsEitherHeaderAsTextOrBytesAndIgnoresOtherValues() throws InterruptedException {
    start(flow -> flow.bridge().handle(collector));
    String id = UUID.randomUUID().toString();
    send("a", Messages.HEADER, id.getBytes(UTF_8));
    assertTrue(lineageOfNextResult().contains(id));
    send("b", Messages.JMS_HEADER, id);
    assertNull(results.peek().getHeaders().get(Messages.JMS_HEADER));
    assertTrue(lineageOfNextResult().contains(id));
    send("c", Messages.HEADER, "report.pdf");
    assertFalse(lineageOfNextResult().contains("report.pdf"));
  }

  @Test
  void partsOfSplitDoNotDescendFromEachOther() throws InterruptedException {
    start(flow -> flow.split().transform(ProvenanceInterceptorTest::work).handle(collector));
    String whole = send(List.of("a", "b"));
    results.take();
    Set<String> lineage = lineageOfNextResult();
    assertTrue(lineage.containsAll(List.of(whole, log.linkOf("b"))));
    assertFalse(lineage.contains(log.linkOf("a")));
  }

  @Test
  void aggregateDescendsFromEveryPart() throws InterruptedException {
    start(
        flow ->
            flow.split()
                .transform(ProvenanceInterceptorTest::work)
                .aggregate(all -> all.headersFunction(ProvenanceInterceptor::aggregateHeaders))
                .handle(collector));
    send(List.of("a", "b", "c"));
    assertNull(results.peek().getHeaders().get(MessageIds.PARTS));
    assertTrue(
        lineageOfNextResult()
            .containsAll(List.of(log.linkOf("a"), log.linkOf("b"), log.linkOf("c"))));
  }

  @Test
  void callerOfGatewayDescendsFromWhatAnsweredIt() {
    start(flow -> flow.channel(c -> c.executor(pool)).transform(ProvenanceInterceptorTest::work));
    MessageChannel in = spring.getBean("in", MessageChannel.class);
    prov.activity("request")
        .run(
            step -> {
              new MessagingTemplate().convertSendAndReceive(in, "a", String.class);
              step.generated(Entity.of("page"));
            });
    assertTrue(log.ancestors("page").contains(log.linkOf("a")));
  }

  @Test
  void failedRequestIsNotKeptInMemory() throws InterruptedException {
    start(flow -> flow.transform(ProvenanceInterceptorTest::work));
    WeakReference<Step> request = failedRequest();
    for (int tries = 0; tries < 50 && request.get() != null; tries++) {
      System.gc();
      Thread.sleep(10);
      // A weak map drops its old entries only when it is used.
      send("a", MessageHeaders.REPLY_CHANNEL, (MessageChannel) (reply, timeout) -> true);
    }
    assertNull(request.get());
  }

  private WeakReference<Step> failedRequest() {
    MessageChannel in = spring.getBean("in", MessageChannel.class);
    try (Step step = prov.activity("request").start()) {
      step.fail(
          assertThrows(
              MessagingException.class,
              () -> new MessagingTemplate().convertSendAndReceive(in, "bad", String.class)));
      return new WeakReference<>(step);
    }
  }

  @Test
  void messageThatAnotherInterceptorRefusesWasNotHandled() {
    start(flow -> flow.handle(collector));
    spring
        .getBean("in", InterceptableChannel.class)
        .addInterceptor(
            new ChannelInterceptor() {
              @Override
              public Message<?> preSend(Message<?> message, MessageChannel channel) {
                return null;
              }
            });
    send("a");
    assertTrue(results.isEmpty());
    assertEquals("failed", log.only("in").get("curator:status"));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void failureIsRecordedWithTheHandlersOwnException() {
    start(flow -> flow.bridge().transform(ProvenanceInterceptorTest::work).handle(collector));
    assertThrows(MessagingException.class, () -> send("bad"));
    String failed = log.linkOf("bad");
    assertEquals(
        "java.lang.IllegalStateException", log.vertex(failed).get("curator:exception_type"));
    assertEquals(failed, log.only("in").get("curator:raised_in"));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void errorMessageDescendsFromTheStepThatFailed() throws InterruptedException {
    start(
        flow ->
            flow.channel(c -> c.executor(pool))
                .bridge()
                .transform(ProvenanceInterceptorTest::work)
                .handle(collector));
    spring.getBean("errorChannel", SubscribableChannel.class).subscribe(collector);
    String id = send("bad");
    assertTrue(lineageOfNextResult().containsAll(List.of(id, log.linkOf("bad"))));
  }

  @Test
  void errorThatSpringDoesNotReportTaintsNoLaterMessage() throws InterruptedException {
    start(flow -> flow.bridge().handle(message -> results.add(worked(message))));
    assertThrows(AssertionError.class, () -> send("fatal"));
    String id = send("a");
    Set<String> lineage = lineageOfNextResult();
    assertEquals("failed", log.vertex(log.linkOf("fatal")).get("curator:status"));
    assertTrue(lineage.contains(id));
    assertFalse(lineage.contains(log.linkOf("fatal")));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void wireTapLeavesTheStepRunning() throws InterruptedException {
    start(flow -> flow.transform(ProvenanceInterceptorTest::work).handle(collector));
    spring.getBean("in", InterceptableChannel.class).addInterceptor(new WireTap(tap()));
    send("a");
    assertEquals("ok", log.only("in").get("curator:status"));
    assertTrue(lineageOfNextResult().contains(log.linkOf("a")));
  }

  private MessageChannel tap() {
    QueueChannel tap = new QueueChannel();
    tap.addInterceptor(spring.getBean(ProvenanceInterceptor.class));
    return tap;
  }

  @Test
  void reactiveChannelPassesTheLineageOn() throws InterruptedException {
    start(
        flow ->
            flow.channel(c -> c.flux())
                .transform(ProvenanceInterceptorTest::work)
                .handle(collector));
    String first = send("a");
    String second = send("b");
    assertTrue(lineageOfNextResult().contains(first));
    Set<String> lineage = lineageOfNextResult();
    assertTrue(lineage.contains(second));
    assertFalse(lineage.contains(first));
  }

  @Test
  void taskDecoratorCarriesTheStep() {
    SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
    executor.setTaskDecorator(StepContext::bind);
    prov.activity("job").id("job").run(job -> executor.submitCompletable(() -> work("a")).join());
    assertEquals("job", log.linkOf("a"));
  }

  private static Message<?> worked(Message<?> message) {
    work((String) message.getPayload());
    return message;
  }
}
