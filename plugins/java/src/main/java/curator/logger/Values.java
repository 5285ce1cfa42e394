package curator.logger;

import curator.logger.internal.Ascii;
import curator.logger.internal.SafeText;
import curator.logger.internal.Terms;
import curator.logger.internal.Timestamp;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Converts an application's objects to attribute values. A value is a String, a Long, a Double, a
 * Boolean, a {@link Literal} or a {@link Timestamp}.
 */
final class Values {
  private static final String DATE_TIME = "xsd:dateTime";
  private static final String JSON_TEXT = "http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON";

  private Values() {}

  /** Returns the values that an object gives to the attribute with this name. */
  static List<Object> of(String name, Object given) {
    if (given instanceof String || given instanceof Timestamp) {
      return List.of(given);
    }
    try {
      List<Object> values = new ArrayList<>();
      Collection<?> items = itemsOf(given);
      for (Object item : items == null ? Arrays.asList(given) : items) {
        Object value = item == null ? null : converted(item);
        if (value instanceof Literal literal && Terms.TIME_ARGUMENTS.contains(name)) {
          values.add(DATE_TIME.equals(literal.datatype()) ? literal.text() : literal);
        } else if (value != null) {
          values.add(value);
        }
      }
      return asSet(values);
    } catch (Throwable problem) {
      return List.of("<unprintable " + given.getClass().getSimpleName() + ">");
    }
  }

  /** Returns each value once, in an order that does not depend on the order given. */
  static List<Object> asSet(List<Object> values) {
    if (values.size() < 2) {
      return values;
    }
    Map<String, Object> byJson = new TreeMap<>();
    values.forEach(value -> byJson.put(ProvJson.sortKey(value), value));
    return List.copyOf(byJson.values());
  }

  /** Returns the value as a person would type it. */
  static String text(Object value) {
    if (value instanceof Double real) {
      return decimal(real);
    }
    return value instanceof Literal literal ? literal.text() : value.toString();
  }

  /** Prints a number as Python does, which keeps more of them free of an exponent than Java. */
  private static String decimal(double real) {
    String text = Double.toString(real);
    int mark = text.indexOf('E');
    if (mark < 0) {
      return text;
    }
    int exponent = Integer.parseInt(text.substring(mark + 1));
    if (exponent < -4 || exponent >= 16) {
      String digits = text.substring(0, mark).replaceFirst("\\.0$", "");
      return String.format(Locale.ROOT, "%se%+03d", digits, exponent);
    }
    String plain = new BigDecimal(text).stripTrailingZeros().toPlainString();
    return plain.contains(".") ? plain : plain + ".0";
  }

  /** Returns the items of a collection or an array, or null for any other object. */
  private static Collection<?> itemsOf(Object given) {
    if (given instanceof Collection<?> collection) {
      return collection;
    }
    boolean isOneValue = given instanceof byte[] || given instanceof char[];
    if (given == null || !given.getClass().isArray() || isOneValue) {
      return null;
    }
    return IntStream.range(0, Array.getLength(given)).mapToObj(at -> Array.get(given, at)).toList();
  }

  private static Object converted(Object given) {
    if (given instanceof Number number) {
      return number(number);
    } else if (given instanceof Boolean) {
      return given;
    } else if (given instanceof Literal literal) {
      boolean isPlain = literal.datatype() == null && literal.language() == null;
      return isPlain || literal.text() == null ? literal.text() : literal;
    } else if (given instanceof Vertex vertex) {
      return vertex.id();
    } else if (given instanceof Enum<?> constant) {
      return constant.name();
    } else if (given instanceof Instant time) {
      return converted(time.atOffset(ZoneOffset.UTC));
    } else if (given instanceof ZonedDateTime time) {
      return converted(time.toOffsetDateTime());
    } else if (given instanceof OffsetDateTime time) {
      String offset = time.getOffset().getId().replace("Z", "+00:00");
      return Literal.typed(Timestamp.format(time.toLocalDateTime()) + offset, DATE_TIME);
    } else if (given instanceof LocalDateTime time) {
      return Literal.typed(Timestamp.format(time), DATE_TIME);
    } else if (given instanceof LocalDate date) {
      return Literal.typed(date.toString(), "xsd:date");
    } else if (given instanceof byte[] bytes) {
      return Literal.typed(HexFormat.of().formatHex(bytes), "xsd:hexBinary");
    } else if (given instanceof char[] characters) {
      return new String(characters);
    } else if (given instanceof Map || itemsOf(given) != null) {
      return Literal.typed(json(given), JSON_TEXT);
    }
    return given.toString();
  }

  private static Object number(Number given) {
    if (given instanceof BigDecimal decimal) {
      // A request can hold 1e999999999, whose digits would fill the heap.
      long exponent = decimal.precision() - 1L - decimal.scale();
      return Math.abs(exponent) > SafeText.MAX_VALUE_LENGTH
          ? decimal.toString()
          : Literal.typed(decimal.toPlainString(), "xsd:decimal");
    }
    // Going by the text keeps 0.1f from becoming 0.10000000149, and covers counters too.
    String text = given.toString();
    if (text.chars().allMatch(each -> each == '-' || Character.isDigit(each))) {
      BigInteger whole = new BigInteger(text);
      return whole.bitLength() < Long.SIZE ? whole.longValue() : Literal.typed(text, "xsd:integer");
    }
    double real = given instanceof Float ? Double.parseDouble(text) : given.doubleValue();
    if (Double.isFinite(real)) {
      return real;
    }
    return Literal.typed(Double.toString(real).replace("Infinity", "INF"), "xsd:double");
  }

  private static String json(Object given) {
    if (given instanceof Map<?, ?> map) {
      StringJoiner members = new StringJoiner(",", "{", "}");
      map.forEach((key, each) -> members.add(Ascii.quoted(String.valueOf(key)) + ":" + json(each)));
      return members.toString();
    }
    Collection<?> items = itemsOf(given);
    if (items != null) {
      StringJoiner array = new StringJoiner(",", "[", "]");
      items.forEach(item -> array.add(json(item)));
      return array.toString();
    }
    if (given instanceof BigDecimal) {
      // Python too keeps the exponent of a decimal that is inside a map or a list.
      return Ascii.quoted(given.toString());
    }
    Object value = given == null ? null : converted(given);
    boolean isText = value instanceof String || value instanceof Literal;
    String text = value == null ? "null" : text(value);
    return isText ? Ascii.quoted(text) : text;
  }
}
