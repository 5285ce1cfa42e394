package curator.logger;

import curator.logger.internal.Faults;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** A record's attributes, in the order given. They are immutable, and usually few. */
final class Attributes implements Iterable<Attributes.Attribute> {
  /** A name and its set of values, each of which has a type that {@link Values} gives. */
  record Attribute(String name, List<Object> values) {}

  static final Attributes NONE = new Attributes(new Attribute[0]);

  private final Attribute[] all;

  private Attributes(Attribute[] all) {
    this.all = all;
  }

  /** Returns a copy in which the attribute has the application's value, or is absent for null. */
  Attributes with(String name, Object value) {
    if (name == null || name.isEmpty()) {
      Faults.warn("an attribute was left out: its name is empty");
      return this;
    }
    return with(new Attribute(name, Values.of(name, value)));
  }

  Attributes with(Attribute attribute) {
    if (attribute.values().isEmpty()) {
      return new Attributes(
          Arrays.stream(all)
              .filter(each -> !each.name().equals(attribute.name()))
              .toArray(Attribute[]::new));
    }
    int at = indexOf(attribute.name());
    Attribute[] copy = Arrays.copyOf(all, Math.max(all.length, at + 1));
    copy[at] = attribute;
    return new Attributes(copy);
  }

  Attributes withAll(Attributes others) {
    Attributes merged = this;
    for (Attribute attribute : others.all) {
      merged = merged.with(attribute);
    }
    return merged;
  }

  boolean has(String name) {
    return indexOf(name) < all.length;
  }

  /** Returns the attribute's place, which for a new one is after the last. */
  private int indexOf(String name) {
    int at = 0;
    while (at < all.length && !all[at].name().equals(name)) {
      at++;
    }
    return at;
  }

  @Override
  public Iterator<Attribute> iterator() {
    return Arrays.asList(all).iterator();
  }
}
