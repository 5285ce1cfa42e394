package curator.logger;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs each task inside the step that submitted it. The futures are the pool's own, because its
 * hooks and the callers of {@code shutdownNow} expect to find them in its queue.
 */
final class PropagatingExecutor implements ExecutorService {
  private final ExecutorService pool;

  PropagatingExecutor(ExecutorService pool) {
    this.pool = pool;
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(bound(task));
  }

  @Override
  public Future<?> submit(Runnable task) {
    return pool.submit(bound(task));
  }

  @Override
  public <T> Future<T> submit(Runnable task, T result) {
    return pool.submit(bound(task), result);
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return pool.submit(bound(task));
  }

  @Override
  public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
      throws InterruptedException {
    return pool.invokeAll(allBound(tasks));
  }

  @Override
  public <T> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return pool.invokeAll(allBound(tasks), timeout, unit);
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return pool.invokeAny(allBound(tasks));
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return pool.invokeAny(allBound(tasks), timeout, unit);
  }

  @Override
  public void shutdown() {
    pool.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return pool.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return pool.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return pool.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return pool.awaitTermination(timeout, unit);
  }

  // Any pool refuses a null task at once, and the wrapper must not hide one from it.
  private static Runnable bound(Runnable task) {
    return StepContext.bind(Objects.requireNonNull(task));
  }

  private static <T> Callable<T> bound(Callable<T> task) {
    return StepContext.bind(Objects.requireNonNull(task));
  }

  private static <T> List<Callable<T>> allBound(Collection<? extends Callable<T>> tasks) {
    return tasks.stream().<Callable<T>>map(PropagatingExecutor::bound).toList();
  }
}
