package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ArgumentContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.BucketsContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.CallContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TermContext;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** A function in the select list or HAVING, with its arguments and modifiers. */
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

  private final TermContext term;
  private final CallContext call;
  private final String function;

  FunctionCall(TermContext term) {
    this.term = term;
    this.call = term.call();
    String typed = SqlLiterals.text(term.field()).toUpperCase(Locale.ROOT);
    this.function = SYNONYMS.getOrDefault(typed, typed);
  }

  static boolean isSynonym(String word) {
    return SYNONYMS.containsKey(word);
  }

  /** The function's own name, whichever synonym was typed. */
  String function() {
    return function;
  }

  <E extends Enum<E>> Optional<E> among(E[] functions) {
    return Stream.of(functions).filter(each -> each.name().equals(function)).findFirst();
  }

  /** Whether it is a function of single values, like ROUND. */
  boolean isScalar() {
    return among(Expressions.Scalar.values()).isPresent();
  }

  ParserRuleContext place() {
    return term;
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

  /** The call as it was typed, without an index behind it. */
  String typed() {
    return Terms.typed(term.field()) + Terms.typed(call);
  }

  List<ArgumentContext> arguments() {
    return call.argument();
  }

  FieldContext name(int index) {
    ArgumentContext argument = call.argument(index);
    return Terms.soleName(argument)
        .orElseThrow(
            () ->
                Errors.at(
                    argument, function + " needs an attribute's name here" + adviceOn(argument)));
  }

  private static String adviceOn(ArgumentContext argument) {
    if (argument.start.equals(argument.stop)) {
      return "";
    }
    if (Terms.typed(argument).matches("\\p{L}[\\p{L}\\d_]*-\\p{L}[\\p{L}\\d_-]*")) {
      return "; write a name with a hyphen in backquotes";
    }
    return argument.start.getType() == ZephSqlParser.CASE
        ? "; to choose readings, use FILTER (WHERE name) with a predicate from the schema"
        : "; compute with its result instead, as in SUM(x) * 2";
  }

  Token number(int index) {
    ArgumentContext argument = call.argument(index);
    return Terms.soleLiteral(argument, ZephSqlLexer.NUMBER)
        .orElseThrow(() -> Errors.at(argument, function + " needs a number here"));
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
    return Errors.at(term, message);
  }

  InvalidInputException unknown(List<String> functions) {
    return OtherDialects.function(function)
        .map(this::error)
        .orElseGet(
            () ->
                Lookup.unknown(
                    term.field(),
                    "function",
                    Stream.concat(
                            functions.stream(),
                            Stream.of(Expressions.Scalar.values()).map(Enum::name))
                        .toList()));
  }

  private void refuse(@Nullable ParserRuleContext modifier, String keyword) {
    if (modifier != null) {
      throw Errors.at(modifier, "this " + function + " takes no " + keyword);
    }
  }
}
