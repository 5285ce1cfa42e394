package curator.logger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks which step the ordinary lines link to, in this thread and in others. */
class StepContextTest {
  @RegisterExtension final Log log = new Log();
  private final Logger app = LoggerFactory.getLogger("app");
  private final ProvenanceLogger prov = ProvenanceLogger.forService("shop");
  private final ExecutorService pool = Executors.newSingleThreadExecutor();

  @AfterEach
  void stopThePool() {
    pool.shutdown();
  }

  @Test
  void linesLinkToTheInnermostStep() {
    prov.activity("outer")
        .id("outer")
        .run(
            outer -> {
              prov.activity("inner").id("inner").run(inner -> app.info("inside"));
              app.info("between");
            });
    app.info("after");
    assertEquals("inner", log.linkOf("inside"));
    assertEquals("outer", log.linkOf("between"));
    assertNull(log.linkOf("after"));
  }

  @Test
  void waitingTasksAreTheFuturesThatTheCallerHas() {
    ExecutorService carrying = StepContext.propagating(pool);
    carrying.submit(() -> new CountDownLatch(1).await(60, TimeUnit.SECONDS));
    Future<?> waiting = carrying.submit(() -> {});
    assertThrows(NullPointerException.class, () -> carrying.execute(null));
    assertTrue(carrying.shutdownNow().stream().anyMatch(task -> task == waiting));
  }

  @Test
  void eachWayOfSubmittingCarriesTheStep() throws Exception {
    ExecutorService carrying = StepContext.propagating(pool);
    List<Callable<Step>> tasks = List.of(() -> Step.current().orElseThrow());
    prov.activity("job")
        .run(
            job -> {
              assertEquals(job, carrying.invokeAny(tasks));
              assertEquals(job, carrying.invokeAny(tasks, 60, TimeUnit.SECONDS));
              assertEquals(job, carrying.invokeAll(tasks).get(0).get());
              assertEquals(job, carrying.invokeAll(tasks, 60, TimeUnit.SECONDS).get(0).get());
              carrying.execute(() -> app.info("executed"));
              assertEquals(7, carrying.submit(() -> app.info("submitted"), 7).get());
              assertEquals(job.id(), log.linkOf("executed"));
              assertEquals(job.id(), log.linkOf("submitted"));
            });
  }

  @Test
  void poolCarriesTheStepAndIsLeftClean() throws Exception {
    ExecutorService carrying = StepContext.propagating(pool);
    Runnable task = () -> prov.activity("part").run(part -> {});
    prov.activity("job")
        .id("job")
        .run(
            job -> {
              carrying.submit(() -> app.info("carried")).get();
              carrying.submit(task).get();
              carrying.submit(() -> prov.activity("never closed").start()).get();
              pool.submit(() -> app.info("plain")).get();
            });
    assertEquals("job", log.linkOf("carried"));
    assertEquals("job", log.only("part").get("curator:parent"));
    assertNull(log.linkOf("plain"));
  }

  @Test
  void boundTaskKeepsItsStepAfterTheEnd() throws Exception {
    Callable<String> task = () -> Step.current().orElseThrow().id();
    Callable<String> bound = prov.activity("job").id("job").call(job -> StepContext.bind(task));
    assertEquals("job", pool.submit(bound).get());
  }

  @Test
  void stagesRunInTheirOwnStepWhoeverCompletesThem() {
    CompletableFuture<Void> reply = new CompletableFuture<>();
    CompletableFuture<Void> done =
        prov.activity("call")
            .id("call")
            .callAsync(step -> reply.thenRunAsync(() -> app.info("answered"), step.bind(pool)));
    prov.activity("other").run(other -> reply.complete(null));
    done.join();
    assertEquals("call", log.linkOf("answered"));
  }

  @Test
  void stepClosedElsewhereEnclosesNoLaterStep() throws Exception {
    Step step = prov.activity("moved").start();
    pool.submit(step::close).get();
    prov.activity("next").run(next -> {});
    app.info("after");
    assertNull(log.only("next").get("curator:parent"));
    assertNull(log.linkOf("after"));
    assertTrue(log.takeWarnings().contains("closed in another thread"));
  }

  @Test
  void threadsShareStepAndLoseNoLine() throws Exception {
    ExecutorService many = StepContext.propagating(Executors.newFixedThreadPool(8));
    List<Callable<String>> parts = new ArrayList<>();
    while (parts.size() < 400) {
      parts.add(() -> prov.activity("part").used(Entity.create()).call(Step::id));
    }
    prov.activity("job").id("job").run(job -> many.invokeAll(parts));
    many.shutdown();
    assertEquals(400, new HashSet<>(log.labelled("part")).size());
    assertTrue(log.ancestors("job").containsAll(log.labelled("part")));
    List<Long> numbers =
        log.lines().stream().map(line -> Long.valueOf(line.split("[ =]")[4])).sorted().toList();
    assertEquals(LongStream.rangeClosed(1, 802).boxed().toList(), numbers);
  }
}
