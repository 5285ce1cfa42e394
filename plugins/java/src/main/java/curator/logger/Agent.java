package curator.logger;

import curator.logger.internal.Terms;

/** Who or what is responsible: a service, a person or an organisation. */
public final class Agent extends Vertex {
  private Agent(String id, Attributes attributes) {
    super(id, attributes);
  }

  /** Returns the agent with this id. */
  public static Agent of(String id) {
    return new Agent(id, Attributes.NONE);
  }

  static Agent service(String name) {
    return of(Terms.SERVICE + "/" + name)
        .with(Terms.LABEL, name)
        .with(Terms.TYPE, Literal.name("prov:SoftwareAgent"));
  }

  @Override
  public Agent with(String name, Object value) {
    return copy(id(), attributes.with(name, value));
  }

  @Override
  String kind() {
    return "agent";
  }

  @Override
  Agent copy(String id, Attributes attributes) {
    return new Agent(id, attributes);
  }
}
