package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.ArgumentContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.BucketsContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.CallContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** A function in the select list, with its arguments and modifiers. */
final class FunctionCall {
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "MEAN", "AVG",
          "VAR", "VAR_SAMP",
          "VARIANCE", "VAR_SAMP",
          "STDDEV", "STDDEV_SAMP",
          "STDDEV_SAMPLE", "STDDEV_SAMP",
          "CORRELATION", "CORR",
          "HIST", "HISTOGRAM",
          "TOP_K", "TOPK");

  private final ItemContext item;
  private final CallContext call;
  private final String function;

  FunctionCall(ItemContext item) {
    this.item = item;
    this.call = item.call();
    String typed = SqlLiterals.text(item.field()).toUpperCase(Locale.ROOT);
    this.function = SYNONYMS.getOrDefault(typed, typed);
  }

  /** The function's own name, whichever synonym was typed. */
  String function() {
    return function;
  }

  <E extends Enum<E>> Optional<E> among(E[] functions) {
    return Stream.of(functions).filter(each -> each.name().equals(function)).findFirst();
  }

  boolean countsReadings() {
    return function.equals("COUNT")
        && (call.argument().isEmpty() || call.argument(0).getText().matches("[*1]|.+\\.\\*"));
  }

  /** Requires one argument for each of the words that stand for them in an error. */
  void requireArguments(String... words) {
    if (call.argument().size() != words.length
        && !(call.argument().isEmpty() && countsReadings())) {
      throw error("write " + function + "(" + String.join(", ", words) + ")");
    }
  }

  FieldContext name(int index) {
    ArgumentContext argument = call.argument(index);
    if (argument.field() == null) {
      throw Errors.at(argument, function + " needs an attribute's name here");
    }
    return argument.field();
  }

  Token number(int index) {
    ArgumentContext argument = call.argument(index);
    if (argument.NUMBER() == null) {
      throw Errors.at(argument, function + " needs a number here");
    }
    return argument.start;
  }

  @Nullable FieldContext by() {
    return call.by;
  }

  @Nullable BucketsContext buckets() {
    return call.buckets();
  }

  @Nullable FieldContext predicate() {
    return call.filter() == null ? null : call.filter().field();
  }

  void refuseBy() {
    refuse(call.by, "BY");
  }

  void refuseBuckets() {
    refuse(call.buckets(), "BUCKETS");
  }

  void refuseModifiers() {
    refuseBy();
    refuseBuckets();
    refuse(call.filter(), "FILTER");
  }

  InvalidInputException error(String message) {
    return Errors.at(item, message);
  }

  InvalidInputException unknown(List<String> functions) {
    return OtherDialects.function(function)
        .map(this::error)
        .orElseGet(() -> Lookup.unknown(item.field(), "function", functions));
  }

  private void refuse(@Nullable ParserRuleContext modifier, String keyword) {
    if (modifier != null) {
      throw Errors.at(modifier, "this " + function + " takes no " + keyword);
    }
  }
}
