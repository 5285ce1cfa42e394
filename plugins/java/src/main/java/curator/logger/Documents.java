package curator.logger;

import curator.logger.Attributes.Attribute;
import curator.logger.internal.Ascii;
import curator.logger.internal.Credentials;
import curator.logger.internal.Faults;
import java.util.ArrayList;
import java.util.List;

/** Divides records among documents that each fit in a line, with their credentials masked. */
final class Documents {
  private static final int LONG_ATTRIBUTE = 200;

  private final List<String> documents = new ArrayList<>();
  private final String bundle;
  private final int room;

  private Documents(String bundle, int room) {
    this.bundle = bundle == null ? null : Credentials.masked(bundle);
    this.room = room;
  }

  /** Returns documents of at most {@code room} bytes, but for one that holds a single value. */
  static List<String> of(List<ProvRecord> records, String bundle, int room) {
    Documents result = new Documents(bundle, room);
    if (!records.isEmpty()) {
      result.add(records);
    }
    return result.documents;
  }

  private void add(List<ProvRecord> records) {
    List<ProvRecord> masked = records;
    String document;
    try {
      ProvJson written = new ProvJson(records, bundle);
      // Nearly all documents have no hint of a credential, and need no second pass.
      if (written.hasHint()) {
        masked = records.stream().map(SafeRecords::withoutCredentials).toList();
        written = new ProvJson(masked, bundle);
      }
      document = written.toString();
    } catch (RuntimeException problem) {
      // Halving the records leaves a bad one by itself in the end.
      if (records.size() > 1) {
        divide(records, 2);
      } else {
        Faults.warn("a provenance record was not logged", problem);
      }
      return;
    }
    int size = document.length() * 2 <= room ? room : Ascii.escapedSize(document);
    if (size <= room) {
      documents.add(document);
    } else if (records.size() > 1) {
      divide(masked, (size + room - 1) / room);
    } else {
      addLarge(SafeRecords.withShortValues(masked.get(0)));
    }
  }

  private void divide(List<ProvRecord> records, int parts) {
    int size = Math.max(records.size() / parts, 1);
    for (int start = 0; start < records.size(); start += size) {
      add(records.subList(start, Math.min(start + size, records.size())));
    }
  }

  /** Gives each long attribute of a vertex its own line, so that losing it loses nothing else. */
  private void addLarge(ProvRecord record) {
    List<ProvRecord> parts = new ArrayList<>();
    if (record instanceof Vertex vertex) {
      Attributes rest = Attributes.NONE;
      for (Attribute attribute : vertex.attributes) {
        if (attribute.values().toString().length() > LONG_ATTRIBUTE) {
          parts.add(vertex.copy(vertex.id(), Attributes.NONE.with(attribute)));
        } else {
          rest = rest.with(attribute);
        }
      }
      if (parts.isEmpty() || rest != Attributes.NONE) {
        parts.add(0, vertex.copy(vertex.id(), rest));
      }
    } else {
      parts.add(record);
    }
    parts.forEach(part -> documents.add(new ProvJson(List.of(part), bundle).toString()));
  }
}
