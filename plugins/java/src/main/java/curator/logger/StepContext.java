package curator.logger;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;

/**
 * Carries the current step to other threads. Inside a task, ordinary lines link to that step and
 * new steps nest in it, even if it has ended. The thread is left as the task found it.
 */
public final class StepContext {
  /** The key under which the MDC holds the current step's id. */
  public static final String MDC_KEY = "prov_activity";

  private StepContext() {}

  /** Returns a task that runs inside the step that is current now, or in none if there is none. */
  public static Runnable bind(Runnable task) {
    return inside(Scope.currentStep(), task);
  }

  /** Returns a task that runs inside the step that is current now, or in none if there is none. */
  public static <T> Callable<T> bind(Callable<T> task) {
    Step step = Scope.currentStep();
    return () -> {
      Scope scope = Scope.bind(step);
      try {
        return task.call();
      } finally {
        scope.leave();
      }
    };
  }

  /** Returns a view of the pool that runs each task inside the step that submitted it. */
  public static ExecutorService propagating(ExecutorService pool) {
    return new PropagatingExecutor(pool);
  }

  static Runnable inside(Step step, Runnable task) {
    return () -> {
      Scope scope = Scope.bind(step);
      try {
        task.run();
      } finally {
        scope.leave();
      }
    };
  }
}
