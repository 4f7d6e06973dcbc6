package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A group of a record's numbers that has keys of its own, such as an attribute's count and sum. It
 * has a cell for each bucket of {@code by} (or a single cell), and each cell has one element for
 * each {@link Term}. A reading adds to its cell when the operands and {@code by} have values and
 * the filter holds.
 */
public record Column(
    List<Attribute> operands,
    List<Term> terms,
    @Nullable Attribute by,
    @Nullable Predicate filter) {
  private static final int ID_LENGTH = 16;

  public Column {
    operands = List.copyOf(operands);
    terms = List.copyOf(terms);
  }

  public static Column sums(Attribute x, @Nullable Attribute by, @Nullable Predicate filter) {
    return new Column(List.of(x), List.of(Term.COUNT, Term.X), by, filter);
  }

  /** Apart from the sums, so that adding a variance to a schema leaves their keys alone. */
  public static Column squares(Attribute x, @Nullable Attribute by, @Nullable Predicate filter) {
    return new Column(List.of(x), List.of(Term.XX), by, filter);
  }

  /** The count of an enum, whose symbols have no sum. */
  public static Column count(Attribute x, @Nullable Attribute by, @Nullable Predicate filter) {
    return new Column(List.of(x), List.of(Term.COUNT), by, filter);
  }

  /** What every attribute has: its count and, unless it is an enum, its sum. */
  public static Column totals(Attribute x) {
    return x.type() == Attribute.Type.ENUM ? count(x, null, null) : sums(x, null, null);
  }

  public static Column histogram(Attribute of, @Nullable Predicate filter) {
    return new Column(List.of(), List.of(Term.COUNT), of, filter);
  }

  /** All that a regression or a correlation needs, over readings that have both values. */
  public static Column pairs(Attribute x, Attribute y) {
    return new Column(List.of(x, y), List.of(Term.values()), null, null);
  }

  public int cells() {
    return by == null ? 1 : by.bucketCount();
  }

  public int width() {
    return cells() * terms.size();
  }

  public int element(int cell, Term term) {
    return cell * terms.size() + terms.indexOf(term);
  }

  public int cellOf(int element) {
    return element / terms.size();
  }

  public Term termOf(int element) {
    return terms.get(element % terms.size());
  }

  /** The decimal places that a term's encoded totals have. */
  public int scale(Term term) {
    return switch (term) {
      case COUNT -> 0;
      case X -> operands.get(0).scale();
      case Y -> operands.get(1).scale();
      case XX -> 2 * scale(Term.X);
      case YY -> 2 * scale(Term.Y);
      case XY -> scale(Term.X) + scale(Term.Y);
    };
  }

  /** The attributes that this column tells something about. */
  public Set<String> sources() {
    Set<String> names = new LinkedHashSet<>();
    operands.forEach(operand -> names.add(operand.name()));
    if (by != null) {
      names.add(by.name());
    }
    if (filter != null) {
      names.add(filter.attribute().name());
    }
    return names;
  }

  /** The bytes in which the column's key tree is rooted. */
  public Bytes definition() {
    StringBuilder text = new StringBuilder("terms");
    terms.forEach(term -> text.append(' ').append(term));
    operands.forEach(operand -> text.append("\nof ").append(operand.definition()));
    if (by != null) {
      text.append("\nby ").append(by.definition()).append(" edges");
      by.edges().forEach(edge -> text.append(' ').append(edge));
    }
    if (filter != null) {
      text.append("\nwhere ").append(filter.definition());
    }
    return Bytes.utf8(text.toString());
  }

  /** The same in every version of a schema that has this column. */
  public Bytes id() {
    return Hashes.sha256("zeph/v1/column", definition().toArray()).prefix(ID_LENGTH);
  }
}
