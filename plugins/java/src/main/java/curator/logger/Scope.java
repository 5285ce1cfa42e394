package curator.logger;

import curator.logger.internal.Faults;
import org.slf4j.MDC;

/** A span of one thread's time in which a step is current, and the MDC links lines to it. */
final class Scope {
  private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

  private final Step step;
  private final boolean isBound;
  private final Thread thread = Thread.currentThread();
  private final Scope previous;
  private final String previousLink;

  private Scope(Step step, boolean isBound) {
    this.step = step;
    this.isBound = isBound;
    previous = innermost();
    previousLink = link();
    INNERMOST.set(this);
    setLink(step == null ? null : step.id());
  }

  /** Makes a step current as it starts. */
  static Scope enter(Step step) {
    return new Scope(step, false);
  }

  /** Makes a step current for a task, even if it has ended. Null makes no step current. */
  static Scope bind(Step step) {
    return new Scope(step, true);
  }

  static Step currentStep() {
    Scope scope = innermost();
    return scope == null ? null : scope.step;
  }

  /**
   * Restores what was current before, and so also leaves any inner scope that was left open.
   * Returns false in any other thread than the scope's own.
   */
  boolean leave() {
    if (Thread.currentThread() != thread) {
      Faults.warn("a step was closed in another thread than its own: use callAsync");
      return false;
    }
    for (Scope open = INNERMOST.get(); open != null; open = open.previous) {
      if (open == this) {
        restore();
        break;
      }
    }
    return true;
  }

  /** Returns this thread's scope, after leaving any whose step another thread has closed. */
  private static Scope innermost() {
    Scope scope = INNERMOST.get();
    while (scope != null && !scope.isBound && scope.step.isClosed()) {
      scope.restore();
      scope = scope.previous;
    }
    return scope;
  }

  private void restore() {
    INNERMOST.set(previous);
    setLink(previousLink);
  }

  private static String link() {
    try {
      return MDC.get(StepContext.MDC_KEY);
    } catch (Throwable problem) {
      Faults.warn("the MDC cannot be read", problem);
      return null;
    }
  }

  private static void setLink(String id) {
    try {
      if (id == null) {
        MDC.remove(StepContext.MDC_KEY);
      } else {
        MDC.put(StepContext.MDC_KEY, id);
      }
    } catch (Throwable problem) {
      Faults.warn("lines are not linked to their steps", problem);
    }
  }
}
