package curator.logger;

import curator.logger.internal.Faults;
import curator.logger.internal.Ids;
import curator.logger.internal.SafeText;
import curator.logger.internal.StackTraces;
import curator.logger.internal.Terms;
import curator.logger.internal.Timestamp;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One attempt at some work, which {@link StepBuilder} starts. It writes a line as it starts, one
 * for each call that names inputs or outputs, and one as it ends. Any thread may use it.
 */
public final class Step implements AutoCloseable {
  /** An exception that came out of an inner step, and the id of the step that has its trace. */
  private record InnerFailure(Throwable error, String origin) {}

  private record Progress(long done, Long total, String note) {}

  private static final String NOT_COMPLETED = "NotCompleted";
  private static final String NOT_COMPLETED_TEXT =
      "the block threw, or was left without a call of succeed()";

  final Nest nest;
  private final ProvenanceLogger prov;
  private final OutputFiles files = new OutputFiles();
  private final AtomicBoolean isClosed = new AtomicBoolean();

  /** This is weak, because steps that each start the next would otherwise all stay in memory. */
  private final WeakReference<Step> outer;

  private volatile Scope scope;
  private volatile boolean hasSucceeded;
  private volatile Throwable failure;
  private volatile InnerFailure innerFailure;
  private Progress pendingProgress;
  private long nextProgressAt = System.nanoTime();

  private Step(StepBuilder plan, Nest parent, Step outer) {
    this.prov = plan.prov;
    this.nest = new Nest(plan.id == null ? Ids.next() : plan.id, plan.name, parent, plan.message);
    this.outer = outer == null ? null : new WeakReference<>(outer);
  }

  static Step start(StepBuilder plan, Nest parent, Step outer) {
    Step step = new Step(plan, parent, outer);
    step.writeEntry(plan, parent);
    step.scope = Scope.enter(step);
    return step;
  }

  /** Returns the innermost step that this thread runs in. */
  public static Optional<Step> current() {
    return Optional.ofNullable(Scope.currentStep());
  }

  /** Returns the activity's id. */
  public String id() {
    return nest.id;
  }

  /** Records inputs. */
  public void used(Entity... entities) {
    used(listOf(entities));
  }

  /** Records inputs. */
  public void used(Collection<Entity> entities) {
    List<ProvRecord> records = new ArrayList<>();
    addUses(valid(entities), Attributes.NONE.with(Terms.TIME, Timestamp.now()), records);
    prov.write(records);
  }

  /** Records outputs. A file that changes before the step ends is recorded again. */
  public void generated(Entity... entities) {
    generated(listOf(entities));
  }

  /** Records outputs. A file that changes before the step ends is recorded again. */
  public void generated(Collection<Entity> entities) {
    generate(valid(entities), List.of());
  }

  /** Records an output, and which of the inputs in particular it was made from. */
  public void generatedFrom(Entity output, Entity... sources) {
    generate(valid(Arrays.asList(output)), valid(listOf(sources)));
  }

  /** Makes this step's later outputs descend from another step, whose result it waits for. */
  public void dependsOn(Step other) {
    if (other != null && !isClosed()) {
      nest.dependOn(other.id());
    }
  }

  /** Says how far the work has come. It writes at most once a second, and always the last. */
  public void progress(long done) {
    note(new Progress(done, null, null));
  }

  /** Says how far the work has come, of how much, with a note that may be null. */
  public void progress(long done, long total, String note) {
    note(new Progress(done, total, note));
  }

  /**
   * Returns an executor whose tasks run inside this step, whichever thread submits them. That suits
   * the stages of a {@code CompletableFuture}, which the thread that completes a stage submits.
   */
  public Executor bind(Executor executor) {
    return task -> executor.execute(StepContext.inside(this, task));
  }

  /**
   * Says that the work is done. Call it last in a try-with-resources block, after any other
   * resource is closed, since the step cannot see what is thrown later.
   */
  public void succeed() {
    hasSucceeded = true;
  }

  /** Says that the work has failed, whether or not {@link #succeed} is called too. */
  public void fail(Throwable error) {
    failure = error == null ? new Throwable("no cause was given") : error;
  }

  /**
   * Ends the step, as failed unless it has succeeded. Only the first call counts. Call it in the
   * thread that started the step, or else use {@link StepBuilder#callAsync}.
   */
  @Override
  public void close() {
    leaveThread();
    if (isClosed.getAndSet(true)) {
      return;
    }
    try {
      writeProgress();
      files.forEachChanged((output, sources) -> writeOutputs(List.of(output), sources));
      if (failure != null) {
        writeStackTrace(failure);
      }
    } catch (Throwable problem) {
      Faults.warn("a step's last outputs or its stack trace were not logged", problem);
    }
    try {
      writeExit();
    } catch (Throwable problem) {
      Faults.warn("the end of a step was not logged", problem);
    }
  }

  @Override
  public String toString() {
    return "step " + id();
  }

  boolean isClosed() {
    return isClosed.get();
  }

  /** Makes the step no longer current in the thread that started it. */
  void leaveThread() {
    Scope entered = scope;
    if (entered != null && entered.leave()) {
      scope = null;
    }
  }

  /** Records a message as an output that derives from all the step's inputs so far. */
  void send(Entity message) {
    List<ProvRecord> sources = new ArrayList<>();
    for (String source : nest.sources(sources)) {
      sources.add(Messages.derivation(message, source));
    }
    List<ProvRecord> records = generation(List.of(message));
    records.addAll(sources);
    prov.write(records);
  }

  static List<Entity> listOf(Entity[] entities) {
    return entities == null ? null : Arrays.asList(entities);
  }

  /** Returns the entities that can be logged. A null stands for no entity. */
  static List<Entity> valid(Collection<Entity> entities) {
    List<Entity> kept = new ArrayList<>();
    try {
      for (Entity entity : entities == null ? List.<Entity>of() : entities) {
        if (entity != null && entity.id().isEmpty()) {
          Faults.warn("an entity was not logged: its id, name or version is empty or null");
        } else if (entity != null) {
          kept.add(entity);
        }
      }
    } catch (Throwable problem) {
      Faults.warn("entities were not logged", problem);
    }
    return kept;
  }

  private void writeEntry(StepBuilder plan, Nest parent) {
    Attributes attributes =
        Attributes.NONE
            .with(Terms.LABEL, plan.name)
            .with(Terms.START_TIME, Timestamp.now())
            .withAll(prov.place);
    if (parent != null) {
      attributes = attributes.with(Terms.PARENT, parent.id);
    }
    List<ProvRecord> records = new ArrayList<>();
    records.add(new Activity(id(), attributes.withAll(plan.attributes)));
    records.add(prov.agent);
    records.add(Relation.between(Relation.ASSOCIATION, id(), prov.agent.id()));
    nest.begin(records);
    addUses(plan.inputs, Attributes.NONE, records);
    prov.write(records);
  }

  private void addUses(List<Entity> inputs, Attributes time, List<ProvRecord> records) {
    nest.use(idsOf(inputs));
    records.addAll(inputs);
    for (Entity input : inputs) {
      records.add(new Relation(Relation.USAGE, id(), input.id(), null, time));
    }
  }

  private void generate(List<Entity> outputs, List<Entity> sources) {
    if (!outputs.isEmpty()) {
      files.note(outputs, sources);
      writeOutputs(outputs, sources);
    }
  }

  private void writeOutputs(List<Entity> outputs, List<Entity> sources) {
    List<ProvRecord> records = generation(outputs);
    records.addAll(sources);
    for (Entity output : outputs) {
      sources.forEach(source -> records.add(Relation.wasDerivedFrom(output, source)));
    }
    prov.write(records);
  }

  private List<ProvRecord> generation(List<Entity> outputs) {
    Attributes time = Attributes.NONE.with(Terms.TIME, Timestamp.now());
    List<ProvRecord> records = new ArrayList<>(outputs);
    for (Entity output : outputs) {
      records.add(new Relation(Relation.GENERATION, output.id(), id(), null, time));
    }
    nest.generate(idsOf(outputs), records);
    return records;
  }

  private static List<String> idsOf(List<Entity> entities) {
    List<String> ids = new ArrayList<>(entities.size());
    entities.forEach(entity -> ids.add(entity.id()));
    return ids;
  }

  private synchronized void note(Progress progress) {
    pendingProgress = progress;
    boolean isLast = progress.total() != null && progress.total() == progress.done();
    if (isLast || System.nanoTime() - nextProgressAt >= 0) {
      writeProgress();
    }
  }

  private synchronized void writeProgress() {
    if (pendingProgress != null) {
      String words =
          LineWriter.word("activity", id())
              + LineWriter.word("done", pendingProgress.done())
              + LineWriter.word("total", pendingProgress.total());
      prov.writeWords(words, pendingProgress.note());
      pendingProgress = null;
      nextProgressAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    }
  }

  /** Writes the trace on a line of its own, or the id of the inner step that already has it. */
  private void writeStackTrace(Throwable error) {
    InnerFailure inner = innerFailure;
    boolean isPassingThrough = inner != null && inner.error() == error;
    Step around = outer == null ? null : outer.get();
    if (around != null) {
      around.innerFailure = isPassingThrough ? inner : new InnerFailure(error, id());
    }
    if (isPassingThrough) {
      prov.log(Activity.of(id()).with(Terms.RAISED_IN, inner.origin()));
    } else if (error.getStackTrace().length > 0) {
      prov.log(Activity.of(id()).with(Terms.TRACEBACK, StackTraces.of(error)));
    }
  }

  private void writeExit() {
    Throwable error = failure;
    boolean isOk = hasSucceeded && error == null;
    Attributes outcome =
        Attributes.NONE
            .with(Terms.END_TIME, Timestamp.now())
            .with(Terms.STATUS, isOk ? "ok" : "failed");
    if (error != null) {
      outcome =
          outcome
              .with(Terms.EXCEPTION_TYPE, error.getClass().getName())
              .with(
                  Terms.EXCEPTION_TEXT, SafeText.ofException(error, SafeText.MAX_EXCEPTION_BYTES));
    } else if (!isOk) {
      outcome =
          outcome
              .with(Terms.EXCEPTION_TYPE, NOT_COMPLETED)
              .with(Terms.EXCEPTION_TEXT, NOT_COMPLETED_TEXT);
    }
    List<ProvRecord> records = new ArrayList<>();
    records.add(new Activity(id(), outcome));
    nest.finish(records);
    prov.write(records);
  }
}
