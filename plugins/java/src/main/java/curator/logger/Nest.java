package curator.logger;

import curator.logger.internal.Terms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One activity's place among nested ones. Each method adds the records that join them to the list
 * that it is given. docs/line-format.md has the rules.
 */
final class Nest {
  /** If there are more inputs than this, one checkpoint stands for them. */
  private static final int LISTED_SOURCES = 8;

  /**
   * Checkpoint entities, each of which stands for all that came before it. Pointing at the latest,
   * instead of at everything so far, keeps the graph linear in size.
   */
  private final class Chain {
    private final String label;
    private final List<String> waiting = new ArrayList<>();
    private String latest;

    Chain(String label) {
      this.label = label;
    }

    Set<String> members() {
      Set<String> ids = new LinkedHashSet<>();
      if (latest != null) {
        ids.add(latest);
      }
      ids.addAll(waiting);
      return ids;
    }

    /** Returns the id of the entity that stands for everything so far, or null for nothing. */
    String checkpoint(List<ProvRecord> records) {
      if (!waiting.isEmpty()) {
        Entity entity =
            Entity.create().with(Terms.LABEL, label + name).with(Terms.CHECKPOINT, true);
        records.add(entity);
        members().forEach(cause -> records.add(influence(entity.id(), cause)));
        latest = entity.id();
        waiting.clear();
      }
      return latest;
    }
  }

  final String id;
  private final String name;

  /** All the activities under one root share this lock, since each changes those around it. */
  private final Object lock;

  private final Chain inputs = new Chain("inputs of ");
  private final Chain children = new Chain("steps of ");
  private final Set<String> outputs = new HashSet<>();
  private final List<ProvRecord> heldBack = new ArrayList<>();
  private final String message;
  private Nest parent;
  private boolean feedsChildren;
  private boolean isFinished;

  /** Makes an activity's place. The parent and the id of the message it handles may be null. */
  Nest(String id, String name, Nest parent, String message) {
    this.id = id;
    this.name = name;
    this.parent = parent;
    this.lock = parent == null ? new Object() : parent.lock;
    this.message = message == null && parent != null ? parent.message : message;
  }

  /** Returns the place of an activity in another process, given the checkpoint of its inputs. */
  static Nest elsewhere(String id, String trigger) {
    Nest nest = new Nest(id, "", null, null);
    nest.inputs.latest = trigger;
    return nest;
  }

  /** Starts this activity from its parent's inputs so far. */
  void begin(List<ProvRecord> records) {
    synchronized (lock) {
      inputs.latest = parent == null ? null : parent.inputs.checkpoint(records);
      if (inputs.latest != null) {
        records.add(Relation.between(Relation.START, id, inputs.latest));
      }
    }
  }

  /** Returns the ids of the message that is being handled, and of the inputs so far. */
  Set<String> sources(List<ProvRecord> records) {
    Set<String> ids = new LinkedHashSet<>();
    if (message != null) {
      ids.add(message);
    }
    synchronized (lock) {
      if (inputs.waiting.size() > LISTED_SOURCES) {
        inputs.checkpoint(records);
      }
      ids.addAll(inputs.members());
    }
    return ids;
  }

  /** Notes these inputs, and whether an enclosing activity generated any of them. */
  void use(List<String> ids) {
    synchronized (lock) {
      inputs.waiting.addAll(ids);
      for (Nest enclosing = parent; enclosing != null; enclosing = enclosing.parent) {
        enclosing.feedsChildren |= !Collections.disjoint(enclosing.outputs, ids);
      }
    }
  }

  /** Notes these outputs, and links them to the children that ended since the first output. */
  void generate(List<String> ids, List<ProvRecord> records) {
    synchronized (lock) {
      outputs.addAll(ids);
      heldBack.clear();
      String checkpoint = children.checkpoint(records);
      if (checkpoint != null) {
        ids.forEach(output -> records.add(influence(output, checkpoint)));
      }
    }
  }

  /** Makes the outputs that follow descend from another activity. */
  void dependOn(String activity) {
    synchronized (lock) {
      children.waiting.add(activity);
    }
  }

  /** Joins this activity to its children and its parent as it ends. */
  void finish(List<ProvRecord> records) {
    synchronized (lock) {
      isFinished = true;
      // No output followed these children, so they must have worked on the earlier outputs. If a
      // child used such an output, the edges would lead from it to every sibling.
      if (!feedsChildren) {
        records.addAll(heldBack);
      }
      Nest enclosing = parent;
      // A chain of finished activities would keep them all in memory.
      while (parent != null && parent.isFinished) {
        parent = parent.parent;
      }
      if (enclosing == null || enclosing.isFinished) {
        return;
      }
      String checkpoint = children.checkpoint(records);
      // An edge from the parent would also reach the outputs that it made before this child.
      boolean mustWait = !enclosing.outputs.isEmpty();
      List<ProvRecord> edges = mustWait ? enclosing.heldBack : records;
      edges.add(Relation.between(Relation.COMMUNICATION, enclosing.id, id));
      if (checkpoint != null) {
        edges.add(influence(enclosing.id, checkpoint));
      }
      if (mustWait) {
        enclosing.children.waiting.addAll(
            checkpoint == null ? List.of(id) : List.of(id, checkpoint));
      }
    }
  }

  private static Relation influence(String effect, String cause) {
    return Relation.between(Relation.INFLUENCE, effect, cause);
  }
}
