package curator.logger;

import curator.logger.internal.Credentials;

/** An entity, an activity or an agent. Vertices are immutable, so threads may share them. */
public abstract sealed class Vertex implements ProvRecord permits Entity, Activity, Agent {
  private final String id;
  final Attributes attributes;

  Vertex(String id, Attributes attributes) {
    this.id = id == null ? "" : id;
    this.attributes = attributes;
  }

  /** Returns the id. It is empty if none was given, and such a vertex is never logged. */
  public final String id() {
    return id;
  }

  /**
   * Returns a copy in which the attribute has this value.
   *
   * @param value a collection or an array gives several values, and null gives none
   */
  public abstract Vertex with(String name, Object value);

  /** Returns the name of the PROV-JSON section that holds this kind of vertex. */
  abstract String kind();

  abstract Vertex copy(String id, Attributes attributes);

  @Override
  public final String toString() {
    return kind() + " " + Credentials.masked(id);
  }
}
