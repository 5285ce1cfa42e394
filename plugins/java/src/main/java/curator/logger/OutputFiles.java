package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Terms;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/**
 * The files that a step has named as outputs, to be hashed again when it ends. A file that is named
 * before it is flushed has a different hash from the one that its readers find.
 */
final class OutputFiles {
  private record Output(Entity entity, List<Entity> sources, Object mention) {}

  private static final Set<String> READ_FROM_THE_FILE =
      Set.of(Terms.LABEL, Terms.SIZE, Terms.UNREADABLE, Terms.VERSION);
  private static final int MOST_PATHS = 10_000;

  /** For each path, this has the last time that any step named it as an output. */
  private static final Map<Path, Object> LAST_MENTIONS = new ConcurrentHashMap<>();

  private final Map<Path, Output> named = new LinkedHashMap<>();

  synchronized void note(List<Entity> outputs, List<Entity> sources) {
    for (Entity entity : outputs) {
      if (entity.origin != null) {
        if (LAST_MENTIONS.size() >= MOST_PATHS) {
          LAST_MENTIONS.clear();
        }
        Output output = new Output(entity, sources, new Object());
        LAST_MENTIONS.put(entity.origin.path(), output.mention());
        named.put(entity.origin.path(), output);
      }
    }
  }

  /** Gives each changed file's new version and its sources, unless another step wrote it since. */
  void forEachChanged(BiConsumer<Entity, List<Entity>> action) {
    for (Output output : drain()) {
      Entity old = output.entity();
      if (LAST_MENTIONS.getOrDefault(old.origin.path(), output.mention()) != output.mention()) {
        continue;
      }
      Entity now = Entity.read(old.origin);
      if (!now.id().equals(old.id()) && !now.attributes.has(Terms.UNREADABLE)) {
        Attributes attributes = now.attributes;
        for (Attribute own : old.attributes) {
          attributes = READ_FROM_THE_FILE.contains(own.name()) ? attributes : attributes.with(own);
        }
        action.accept(now.copy(now.id(), attributes), output.sources());
      }
    }
  }

  private synchronized List<Output> drain() {
    List<Output> outputs = List.copyOf(named.values());
    named.clear();
    return outputs;
  }
}
