package curator.logger;

import curator.logger.internal.Credentials;
import curator.logger.internal.Terms;
import java.time.Instant;

/**
 * A PROV relation, which points from effect to cause. Each factory has the name and the argument
 * order of PROV-N, and an end that is unknown may be null. Relations are immutable.
 *
 * <p>Give PROV's further arguments as attributes, as in {@code .with("prov:plan", recipe)}.
 */
public final class Relation implements ProvRecord {
  /** A relation's section in PROV-JSON, and the keys of its two ends. */
  record Kind(String section, String sourceKey, String targetKey) {}

  static final Kind GENERATION = new Kind("wasGeneratedBy", "prov:entity", "prov:activity");
  static final Kind USAGE = new Kind("used", "prov:activity", "prov:entity");
  static final Kind COMMUNICATION = new Kind("wasInformedBy", "prov:informed", "prov:informant");
  static final Kind START = new Kind("wasStartedBy", "prov:activity", "prov:trigger");
  static final Kind DERIVATION =
      new Kind("wasDerivedFrom", "prov:generatedEntity", "prov:usedEntity");
  static final Kind ASSOCIATION = new Kind("wasAssociatedWith", "prov:activity", "prov:agent");
  static final Kind INFLUENCE = new Kind("wasInfluencedBy", "prov:influencee", "prov:influencer");

  final Kind kind;
  final String source;
  final String target;
  final String identifier;
  final Attributes attributes;

  Relation(Kind kind, String source, String target, String identifier, Attributes attributes) {
    this.kind = kind;
    this.source = source;
    this.target = target;
    this.identifier = identifier;
    this.attributes = attributes;
  }

  static Relation between(Kind kind, String source, String target) {
    return new Relation(kind, source, target, null, Attributes.NONE);
  }

  private static Relation of(Kind kind, Vertex source, Vertex target) {
    return between(kind, source == null ? null : source.id(), target == null ? null : target.id());
  }

  /** States that the entity came into being through the activity. */
  public static Relation wasGeneratedBy(Entity entity, Activity activity) {
    return of(GENERATION, entity, activity);
  }

  /** States that the activity began to use the entity. */
  public static Relation used(Activity activity, Entity entity) {
    return of(USAGE, activity, entity);
  }

  /** States that one activity used something that the other made. */
  public static Relation wasInformedBy(Activity informed, Activity informant) {
    return of(COMMUNICATION, informed, informant);
  }

  /** States that the trigger set the activity off. */
  public static Relation wasStartedBy(Activity activity, Entity trigger) {
    return of(START, activity, trigger);
  }

  /** States that the trigger stopped the activity. */
  public static Relation wasEndedBy(Activity activity, Entity trigger) {
    return of(new Kind("wasEndedBy", "prov:activity", "prov:trigger"), activity, trigger);
  }

  /** States that the activity destroyed the entity or made it expire. */
  public static Relation wasInvalidatedBy(Entity entity, Activity activity) {
    return of(new Kind("wasInvalidatedBy", "prov:entity", "prov:activity"), entity, activity);
  }

  /** States that one entity was made from the other. */
  public static Relation wasDerivedFrom(Entity generated, Entity used) {
    return of(DERIVATION, generated, used);
  }

  /** States that one entity is a revised form of the other. */
  public static Relation wasRevisionOf(Entity generated, Entity used) {
    return wasDerivedFrom(generated, used).with(Terms.TYPE, Literal.name("prov:Revision"));
  }

  /** States that one entity repeats part of the other. */
  public static Relation wasQuotedFrom(Entity generated, Entity used) {
    return wasDerivedFrom(generated, used).with(Terms.TYPE, Literal.name("prov:Quotation"));
  }

  /** States that one entity was derived from a first-hand account. */
  public static Relation hadPrimarySource(Entity generated, Entity used) {
    return wasDerivedFrom(generated, used).with(Terms.TYPE, Literal.name("prov:PrimarySource"));
  }

  /** States that the agent is responsible for the entity. */
  public static Relation wasAttributedTo(Entity entity, Agent agent) {
    return of(new Kind("wasAttributedTo", "prov:entity", "prov:agent"), entity, agent);
  }

  /** States that the agent had a part in the activity. */
  public static Relation wasAssociatedWith(Activity activity, Agent agent) {
    return of(ASSOCIATION, activity, agent);
  }

  /** States that one agent acted for the other. */
  public static Relation actedOnBehalfOf(Agent delegate, Agent responsible) {
    Kind kind = new Kind("actedOnBehalfOf", "prov:delegate", "prov:responsible");
    return of(kind, delegate, responsible);
  }

  /** States an effect that no narrower relation describes. */
  public static Relation wasInfluencedBy(Vertex influencee, Vertex influencer) {
    return of(INFLUENCE, influencee, influencer);
  }

  /** States that the entity is in the collection. */
  public static Relation hadMember(Entity collection, Entity entity) {
    return of(new Kind("hadMember", "prov:collection", "prov:entity"), collection, entity);
  }

  /** States that two entities are views of the same thing. */
  public static Relation alternateOf(Entity one, Entity other) {
    return of(new Kind("alternateOf", "prov:alternate1", "prov:alternate2"), one, other);
  }

  /** States that one entity is a more specific view of the other. */
  public static Relation specializationOf(Entity specific, Entity general) {
    Kind kind = new Kind("specializationOf", "prov:specificEntity", "prov:generalEntity");
    return of(kind, specific, general);
  }

  /** States that one entity is the other as the bundle describes it. */
  public static Relation mentionOf(Entity specific, Entity general, Entity bundle) {
    Kind kind = new Kind("mentionOf", "prov:specificEntity", "prov:generalEntity");
    return of(kind, specific, general).with("prov:bundle", bundle);
  }

  /** Returns a copy that happened at this time. */
  public Relation at(Instant time) {
    return with(Terms.TIME, time);
  }

  /** Returns a copy that has an id of its own, by which other records can name it. */
  public Relation identifiedBy(String identifier) {
    return new Relation(kind, source, target, identifier, attributes);
  }

  /**
   * Returns a copy in which the attribute has this value.
   *
   * @param value a collection or an array gives several values, and null gives none
   */
  public Relation with(String name, Object value) {
    return new Relation(kind, source, target, identifier, attributes.with(name, value));
  }

  @Override
  public String toString() {
    return Credentials.masked(kind.section() + "(" + source + ", " + target + ")");
  }
}
