package curator.logger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import curator.logger.internal.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Carries lineage over any message bus. Each message is an entity, whose id is in a header. */
public final class Messages {
  /** The header that holds a message's id. */
  public static final String HEADER = "prov-message";

  /** The header's name in JMS, where a property's name may not hold a hyphen. */
  public static final String JMS_HEADER = "prov_message";

  /** Anyone may send the header, so it can name a message and nothing else. */
  private static final Pattern UUID =
      Pattern.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private final ProvenanceLogger prov;

  /** Records messages through this logger. */
  public Messages(ProvenanceLogger prov) {
    this.prov = Objects.requireNonNull(prov, "prov");
  }

  /** Returns the id in a header's value, which may be text, bytes or null. */
  public static Optional<String> idIn(Object header) {
    Object value = header instanceof byte[] bytes ? new String(bytes, US_ASCII) : header;
    String id = value instanceof String text ? text.strip().toLowerCase(Locale.ROOT) : "";
    return UUID.matcher(id).matches() ? Optional.of(id) : Optional.empty();
  }

  /**
   * Logs a message on its way out. Inside a step it is an output, and derives from the message that
   * is being handled and from what the step has used so far.
   *
   * @param sources any other entities that it was made from, or activities that led to it
   * @return the message's id, to send as the value of {@link #HEADER}
   */
  public String sending(String name, Vertex... sources) {
    Entity message = Entity.create().with(Terms.LABEL, name);
    List<ProvRecord> records = new ArrayList<>();
    Step step = Scope.currentStep();
    if (step == null) {
      records.addAll(List.of(message, prov.agent, Relation.wasAttributedTo(message, prov.agent)));
    } else {
      step.send(message);
    }
    for (Vertex source : sources == null ? new Vertex[0] : sources) {
      if (source instanceof Entity) {
        records.add(derivation(message, source.id()));
      } else if (source != null) {
        records.add(Relation.wasInfluencedBy(message, source));
      }
    }
    prov.write(records);
    return message.id();
  }

  /**
   * Describes the step that handles a message.
   *
   * @param header the value of {@link #HEADER}. Without a good one, the lineage begins here.
   */
  public StepBuilder handling(String name, Object header) {
    Entity message =
        idIn(header).map(Entity::of).orElseGet(() -> Entity.create().with(Terms.LABEL, name));
    StepBuilder step = prov.activity(name).used(message);
    step.message = message.id();
    return step;
  }

  static Relation derivation(Entity message, String source) {
    return Relation.between(Relation.DERIVATION, message.id(), source).with(Terms.INFERRED, true);
  }
}
