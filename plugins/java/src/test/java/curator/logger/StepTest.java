package curator.logger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Checks the outcome that a step records, however it ends. */
class StepTest {
  @RegisterExtension final Log log = new Log();
  private final ProvenanceLogger prov = ProvenanceLogger.forService("shop");

  private static void raise(Throwable error) throws Throwable {
    throw error;
  }

  private String status(String step) {
    return log.only(step).get("curator:status");
  }

  @Test
  void blockThatThrowsHasFailed() {
    assertThrows(
        IOException.class,
        () -> {
          try (Step step = prov.activity("load").start()) {
            raise(new IOException("disk"));
            step.succeed();
          }
        });
    assertEquals("failed", status("load"));
    assertEquals("NotCompleted", log.only("load").get("curator:exception_type"));
    assertTrue(Step.current().isEmpty());
  }

  @Test
  void blockThatSucceedsEndsOnce() {
    try (Step step = prov.activity("load").start()) {
      step.succeed();
      step.close();
    }
    assertEquals("ok", status("load"));
    assertEquals(2, log.lines().size());
  }

  @Test
  void runRecordsAndRethrowsEvenAfterSucceed() {
    Error error = new StackOverflowError("deep");
    StepBuilder.Work<Throwable> work =
        step -> {
          step.succeed();
          raise(error);
        };
    assertSame(error, assertThrows(Error.class, () -> prov.activity("load").run(work)));
    assertEquals("failed", status("load"));
    assertEquals("java.lang.StackOverflowError", log.only("load").get("curator:exception_type"));
  }

  @Test
  void innermostStepKeepsTheTraceMaskedAndInOneLine() {
    Throwable cause = new IOException("no route to redis://:hunter2@cache " + "é/".repeat(9000));
    Throwable error = new IllegalStateException("pricing failed", cause);
    cause.initCause(error);
    assertThrows(
        IllegalStateException.class,
        () -> prov.activity("job").run(job -> prov.activity("price").run(step -> raise(error))));
    String trace = log.only("price").get("curator:traceback");
    assertTrue(trace.startsWith("java.lang.IllegalStateException: pricing failed\n\tat "), trace);
    assertTrue(trace.contains("Caused by: java.io.IOException: no route to redis://:[masked]@"));
    assertEquals(log.labelled("price").get(0), log.only("job").get("curator:raised_in"));
    assertNull(log.only("job").get("curator:traceback"));
    assertTrue(log.lines().stream().allMatch(line -> line.length() < 3500));
  }

  @Test
  void asyncStepEndsWithItsFuture() {
    CompletableFuture<String> good = new CompletableFuture<>();
    CompletableFuture<String> bad = new CompletableFuture<>();
    final CompletableFuture<String> result = prov.activity("good").callAsync(step -> good);
    prov.activity("bad").callAsync(step -> bad.thenApply(String::strip));
    assertTrue(Step.current().isEmpty());
    assertNull(status("good"));
    good.complete("done");
    bad.completeExceptionally(new IOException("disk"));
    assertEquals(List.of("done", "ok"), List.of(result.join(), status("good")));
    assertEquals("java.io.IOException", log.only("bad").get("curator:exception_type"));
  }

  @Test
  void cancellingReachesTheWorkAndFailsTheStep() {
    CompletableFuture<String> work = new CompletableFuture<>();
    prov.activity("load").callAsync(step -> work).cancel(true);
    assertTrue(work.isCancelled());
    assertEquals("failed", status("load"));
  }

  @Test
  void callersTimeoutFailsTheStep() {
    CompletableFuture<String> work = new CompletableFuture<>();
    // This is what orTimeout does when the time is up.
    prov.activity("load").callAsync(step -> work).completeExceptionally(new TimeoutException());
    work.complete("too late");
    assertEquals("failed", status("load"));
    assertEquals(TimeoutException.class.getName(), log.only("load").get("curator:exception_type"));
  }

  @Test
  void eachRunOfOneBuilderIsNewActivity() {
    StepBuilder attempt = prov.activity("load");
    assertNotEquals(attempt.call(Step::id), attempt.call(Step::id));
  }

  @Test
  void parentCanBeAnotherStepAnIdOrNone() {
    prov.activity("job")
        .id("job")
        .run(
            job ->
                prov.activity("part")
                    .run(
                        part -> {
                          prov.activity("a").parent(job).run(step -> {});
                          prov.activity("b").parentId("run 7").run(step -> {});
                          prov.activity("c").parent(null).run(step -> {});
                        }));
    assertEquals("job", log.only("a").get("curator:parent"));
    assertEquals("run 7", log.only("b").get("curator:parent"));
    assertNull(log.only("c").get("curator:parent"));
  }

  @Test
  void idThatNoLineCouldLinkToIsReplaced() {
    String id = prov.activity("load").id("order [7]").call(Step::id);
    assertFalse(id.contains("order"));
    assertEquals("order [7]", log.vertex(id).get("id"));
    assertTrue(log.takeWarnings().contains("an id of load was replaced"));
  }

  @Test
  void progressIsThrottledAndTheLastIsKept() {
    prov.activity("load")
        .run(
            step -> {
              for (int done = 1; done <= 1000; done++) {
                step.progress(done);
              }
            });
    List<String> lines = log.lines().stream().filter(line -> line.contains(" done=")).toList();
    assertTrue(lines.size() < 100);
    assertTrue(lines.get(lines.size() - 1).contains(" done=1000 "));
  }
}
