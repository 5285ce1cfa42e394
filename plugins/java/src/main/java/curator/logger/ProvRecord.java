package curator.logger;

/** A statement of the PROV data model: a vertex, or a relation between two. */
public sealed interface ProvRecord permits Vertex, Relation {}
