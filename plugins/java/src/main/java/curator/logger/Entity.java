package curator.logger;

import curator.logger.internal.Faults;
import curator.logger.internal.FileContent;
import curator.logger.internal.Ids;
import curator.logger.internal.Terms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/**
 * A thing that does not change: one version of a file, a table or a message. Each factory gives the
 * id that Curator's Python logger gives, so a lineage joins across the two languages.
 */
public final class Entity extends Vertex {
  /** Where a file entity was read, so that a step can hash it again as it ends. */
  record Origin(Path path, String name) {}

  /** This is null unless the entity's version is the hash of a file. */
  final Origin origin;

  private Entity(String id, Attributes attributes, Origin origin) {
    super(id, attributes);
    this.origin = origin;
  }

  /** Returns an entity with a new id, which is a UUIDv7. */
  public static Entity create() {
    return of(Ids.next());
  }

  /** Returns the entity with this id, which may be any text that is not empty. */
  public static Entity of(String id) {
    return new Entity(id, Attributes.NONE, null);
  }

  /** Returns one version of something that changes, with the id {@code name@version}. */
  public static Entity version(String name, String version) {
    // The text "null" in an id would join lineages that have nothing in common.
    if (name == null || version == null) {
      return of(null);
    }
    return of(name + "@" + version).with(Terms.LABEL, name).with(Terms.VERSION, version);
  }

  /** Returns a numbered version of something that changes, with the id {@code name@version}. */
  public static Entity version(String name, long version) {
    return version(name, Long.toString(version));
  }

  /**
   * Returns the file or folder as it is now. Its name is the absolute path, and its version is a
   * hash of the content. If it cannot be read, the id is the bare name.
   */
  public static Entity file(Path path) {
    return file(path, null);
  }

  /** Returns the file or folder as it is now, under a name that is the same on every host. */
  public static Entity file(Path path, String name) {
    if (path == null) {
      return of(null);
    }
    try {
      // Hashing an object in cloud storage would download it.
      if (path.getFileSystem() != FileSystems.getDefault()) {
        return of(name == null ? path.toUri().toString() : name);
      }
      Path absolute = path.toAbsolutePath().normalize();
      return read(new Origin(absolute, name == null ? FileContent.nameOf(absolute) : name));
    } catch (Throwable problem) {
      Faults.warn("a file was not read", problem);
      return of(null);
    }
  }

  static Entity read(Origin origin) {
    Entity entity;
    try {
      FileContent content = FileContent.of(origin.path());
      entity =
          version(origin.name(), "sha256:" + content.digest()).with(Terms.SIZE, content.size());
    } catch (IOException problem) {
      entity = unreadable(origin.name(), problem);
    } catch (UncheckedIOException problem) {
      entity = unreadable(origin.name(), problem.getCause());
    }
    return new Entity(entity.id(), entity.attributes, origin);
  }

  private static Entity unreadable(String name, IOException problem) {
    return of(name).with(Terms.LABEL, name).with(Terms.UNREADABLE, FileContent.reason(problem));
  }

  @Override
  public Entity with(String name, Object value) {
    return copy(id(), attributes.with(name, value));
  }

  @Override
  String kind() {
    return "entity";
  }

  @Override
  Entity copy(String id, Attributes attributes) {
    return new Entity(id, attributes, origin);
  }
}
