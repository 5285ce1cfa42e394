package curator.logger;

import curator.logger.internal.Credentials;
import curator.logger.internal.Faults;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;

/**
 * Describes a step, and runs it. Each run is a new activity. Prefer {@link #run} and {@link #call}
 * to {@link #start}, because they see the exception if the work throws one.
 */
public final class StepBuilder {
  /**
   * A step's work.
   *
   * @param <X> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Work<X extends Throwable> {
    /** Does the work. */
    void run(Step step) throws X;
  }

  /**
   * A step's work that has a result.
   *
   * @param <T> the result
   * @param <X> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Computation<T, X extends Throwable> {
    /** Does the work, and returns its result. */
    T call(Step step) throws X;
  }

  /** A log pattern prints the MDC as it is, so an id must need no encoding in a link. */
  private static final Pattern LINKABLE_ID = Pattern.compile("[!-~&&[^%\\[\\]]]{1,200}");

  final ProvenanceLogger prov;
  final String name;
  final List<Entity> inputs = new ArrayList<>();
  Attributes attributes = Attributes.NONE;
  String id;
  String message;
  private boolean hasOwnParent;
  private Nest parent;

  StepBuilder(ProvenanceLogger prov, String name) {
    this.prov = prov;
    this.name = name;
  }

  /** Adds inputs that the step has from its start. */
  public StepBuilder used(Entity... entities) {
    return used(Step.listOf(entities));
  }

  /** Adds inputs that the step has from its start. */
  public StepBuilder used(Collection<Entity> entities) {
    inputs.addAll(Step.valid(entities));
    return this;
  }

  /**
   * Gives the activity an attribute.
   *
   * @param value a collection or an array gives several values, and null gives none
   */
  public StepBuilder attribute(String name, Object value) {
    attributes = attributes.with(name, value);
    return this;
  }

  /**
   * Gives the activity an id of your own. It may have up to 200 printable ASCII characters, but no
   * space, square bracket, percent sign or credential. Any other text becomes the attribute {@code
   * id}, and the activity gets a new id.
   */
  public StepBuilder id(String id) {
    if (id == null || (LINKABLE_ID.matcher(id).matches() && Credentials.masked(id).equals(id))) {
      this.id = id;
      return this;
    }
    Faults.warn("an id of " + Credentials.masked(name) + " was replaced: no line could link to it");
    this.id = null;
    return attribute("id", id);
  }

  /** Nests the step in this one instead of the current one, or in none if this is null. */
  public StepBuilder parent(Step parent) {
    hasOwnParent = true;
    this.parent = parent == null ? null : parent.nest;
    return this;
  }

  /** Nests the step in the activity with this id, which another process may have logged. */
  public StepBuilder parentId(String id) {
    hasOwnParent = true;
    parent = id == null || id.isEmpty() ? null : Nest.elsewhere(id, null);
    return this;
  }

  /**
   * Runs the work as a step, which succeeds unless the work throws or calls {@link Step#fail}.
   *
   * @throws X whatever the work throws, unchanged
   */
  public <X extends Throwable> void run(Work<X> work) throws X {
    call(
        step -> {
          work.run(step);
          return null;
        });
  }

  /**
   * Runs the work as {@link #run} does, and returns its result.
   *
   * @throws X whatever the work throws, unchanged
   */
  public <T, X extends Throwable> T call(Computation<T, X> work) throws X {
    Step step = start();
    try {
      T result = work.call(step);
      step.succeed();
      return result;
    } catch (Throwable error) {
      step.fail(error);
      throw error;
    } finally {
      step.close();
    }
  }

  /**
   * Runs work that returns a future. The step is current while the work runs in this thread, and
   * ends when the future completes, with its outcome.
   *
   * @return a future that completes in the same way, once the step has ended. Cancelling it, or its
   *     timeout, reaches the work's future.
   * @throws X whatever the work throws, unchanged
   */
  public <T, X extends Throwable> CompletableFuture<T> callAsync(
      Computation<? extends CompletionStage<T>, X> work) throws X {
    Step step = start();
    CompletableFuture<T> future;
    try {
      future = work.call(step).toCompletableFuture();
    } catch (Throwable error) {
      step.fail(error);
      step.close();
      throw error;
    }
    step.leaveThread();
    // This is not the stage that the caller gets, since a cancelled stage would skip the action.
    CompletableFuture<T> result = new CompletableFuture<>();
    future.whenComplete(
        (value, error) -> {
          if (error == null) {
            step.succeed();
            step.close();
            result.complete(value);
          } else {
            boolean isWrapped = error instanceof CompletionException && error.getCause() != null;
            step.fail(isWrapped ? error.getCause() : error);
            step.close();
            result.completeExceptionally(error);
          }
        });
    result.whenComplete(
        (value, error) -> {
          if (result.isCancelled()) {
            future.cancel(true);
          } else if (error != null) {
            // The caller has given up, as with orTimeout, so the step must not succeed later.
            future.completeExceptionally(error);
          }
        });
    return result;
  }

  /**
   * Starts the step, for a try-with-resources statement. Java does not tell {@code close()} of an
   * exception, so the step counts as failed unless the block's last act is {@link Step#succeed}.
   *
   * <pre>{@code
   * try (Step step = prov.activity("invoice").start()) {
   *   step.generated(writeInvoice());
   *   step.succeed();
   * }
   * }</pre>
   */
  public Step start() {
    Step outer = Scope.currentStep();
    Nest enclosing = outer == null ? prov.processNest() : outer.nest;
    return Step.start(this, hasOwnParent ? parent : enclosing, outer);
  }
}
