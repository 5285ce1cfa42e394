package curator.logger;

import curator.logger.internal.Ids;

/**
 * Something that happened over time, as a record for {@link ProvenanceLogger#log}. To record work
 * as it runs, use {@link ProvenanceLogger#activity} instead.
 */
public final class Activity extends Vertex {
  Activity(String id, Attributes attributes) {
    super(id, attributes);
  }

  /** Returns an activity with a new id. */
  public static Activity create() {
    return of(Ids.next());
  }

  /** Returns the activity with this id. */
  public static Activity of(String id) {
    return new Activity(id, Attributes.NONE);
  }

  @Override
  public Activity with(String name, Object value) {
    return copy(id(), attributes.with(name, value));
  }

  @Override
  String kind() {
    return "activity";
  }

  @Override
  Activity copy(String id, Attributes attributes) {
    return new Activity(id, attributes);
  }
}
