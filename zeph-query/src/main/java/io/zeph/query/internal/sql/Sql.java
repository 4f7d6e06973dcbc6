package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.DescribeContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.DisjunctionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExplainContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryStatementContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.RetryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.SettingContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ShowContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.StatementContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TerminateContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WhereContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Names;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;

/** Reads the query language. */
public final class Sql {
  static final int MAX_SCRIPT_LENGTH = 1_000_000;
  private static final int MAX_SCRIPT_TOKENS = 100_000;
  static final int MAX_QUERY_LENGTH = 65_536;

  /** Bounds the parser's stack, and the depth of the condition that travels in a plan. */
  static final int MAX_NESTING = 16;

  private Sql() {}

  /**
   * Whether a script launches, retries or ends a query, which can spend what cannot be refunded.
   */
  public static boolean changesQueries(String source, String sql) {
    return parse(source, sql).stream()
        .anyMatch(
            each ->
                each instanceof Statement.Query
                    || each instanceof Statement.Retry
                    || each instanceof Statement.Terminate);
  }

  /**
   * Splits a text into its statements.
   *
   * @param source what errors call the text, such as a file's name
   * @throws InvalidInputException at the first fault in the syntax
   */
  public static List<Statement> parse(String source, String text) {
    if (text.length() > MAX_SCRIPT_LENGTH) {
      throw new InvalidInputException(
          source, 1, 1, "the text is longer than " + MAX_SCRIPT_LENGTH + " characters");
    }
    String plain = text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
    return parser(source, plain, 1, 1).script().statement().stream().map(Sql::statement).toList();
  }

  /** Reads a text that must be exactly one query, apart from ksqlDB's SET and UNSET. */
  public static Statement.Query parseQuery(String source, String text) {
    List<Statement> statements =
        parse(source, text).stream().filter(each -> !(each instanceof Statement.Ignored)).toList();
    if (statements.size() == 1 && statements.get(0) instanceof Statement.Query query) {
      return query;
    }
    String found =
        switch (statements.size()) {
          case 0 -> "no statement";
          case 1 ->
              statements.get(0) instanceof Statement.Retry
                  ? "RETRY, which is for a query that runs on a server"
                  : "another kind of statement";
          default -> statements.size() + " statements";
        };
    throw new InvalidInputException(
        source, 1, 1, "expected one SELECT or CREATE STREAM, but found " + found);
  }

  /** A query's WHERE clause as it was typed, without comments or the source's alias. */
  public static Optional<String> whereOf(String sql) {
    WhereContext where = Clauses.of(tree(parseQuery("query", sql))).where();
    if (where == null) {
      return Optional.empty();
    }
    for (ParseTree node : Trees.findAllRuleNodes(where, ZephSqlParser.RULE_field)) {
      if (node instanceof FieldContext field) {
        field.children = List.of(field.getChild(field.getChildCount() - 1));
      }
    }
    return Optional.of(Terms.typed(where));
  }

  /** A name as a query must spell it: in backquotes, unless it is one word and no keyword. */
  public static String spelling(String name) {
    Token first = new ZephSqlLexer(CharStreams.fromString(name)).nextToken();
    boolean plain = first.getType() == ZephSqlLexer.IDENTIFIER && first.getText().equals(name);
    return plain ? name : "`" + name.replace("`", "``") + "`";
  }

  static QueryContext tree(Statement.Query query) {
    return parser(query.source(), query.sql(), query.line(), query.column()).query();
  }

  /** Every condition on metadata is also an expression. */
  static ExpressionContext asExpression(DisjunctionContext condition) {
    Token start = condition.start;
    return parser(
            Errors.source(start),
            SqlLiterals.typed(start, condition.stop),
            start.getLine(),
            Errors.column(start))
        .expression();
  }

  private static ZephSqlParser parser(String source, String text, int line, int column) {
    ZephSqlLexer lexer = new ZephSqlLexer(CharStreams.fromString(text, source));
    lexer.setLine(line);
    lexer.setCharPositionInLine(column - 1);
    CommonTokenStream tokens = new CommonTokenStream(lexer);
    requireLimits(tokens);
    CaseWords.mark(tokens.getTokens());
    ZephSqlParser parser = new ZephSqlParser(tokens);
    parser.removeErrorListeners();
    parser.addErrorListener(new SyntaxErrors());
    return parser;
  }

  /** Stops at the first excess, since tokens and their tree take far more memory than the text. */
  private static void requireLimits(CommonTokenStream tokens) {
    int depth = 0;
    Token first = tokens.LT(1);
    for (Token token = first; token.getType() != Token.EOF; token = tokens.LT(1)) {
      tokens.consume();
      if (token.getType() == ZephSqlLexer.SEMICOLON) {
        first = tokens.LT(1);
      } else if (token.getStopIndex() - first.getStartIndex() >= MAX_QUERY_LENGTH) {
        throw Errors.at(first, "the query is longer than " + MAX_QUERY_LENGTH + " characters");
      } else if (token.getType() == ZephSqlLexer.OPEN && ++depth > MAX_NESTING) {
        throw Errors.at(token, "parentheses are nested more than " + MAX_NESTING + " deep");
      } else if (token.getType() == ZephSqlLexer.CLOSE) {
        depth--;
      }
      if (token.getTokenIndex() >= MAX_SCRIPT_TOKENS) {
        throw Errors.at(token, "the text has more than " + MAX_SCRIPT_TOKENS + " words and signs");
      }
    }
    tokens.seek(0);
  }

  private static Statement statement(StatementContext statement) {
    if (statement instanceof ExplainContext explain) {
      return new Statement.Explain(query(explain.query()));
    }
    if (statement instanceof ShowContext show) {
      return show.STREAMS() != null ? new Statement.ShowStreams() : new Statement.ShowQueries();
    }
    if (statement instanceof DescribeContext describe) {
      return new Statement.Describe(SqlLiterals.text(describe.name()));
    }
    if (statement instanceof TerminateContext terminate) {
      return new Statement.Terminate(SqlLiterals.text(terminate.name()));
    }
    if (statement instanceof RetryContext retry) {
      return new Statement.Retry(
          SqlLiterals.text(retry.name()), time(retry.since, "FROM"), time(retry.until, "TO"));
    }
    if (statement instanceof SettingContext setting) {
      return new Statement.Ignored(OtherDialects.setting(setting.key));
    }
    return query(((QueryStatementContext) statement).query());
  }

  private static Statement.Time time(Token token, String what) {
    SqlLiterals.requireTime(token, what, ZoneOffset.UTC);
    return new Statement.Time(
        SqlLiterals.text(token), Errors.source(token), token.getLine(), Errors.column(token));
  }

  private static Statement.Query query(QueryContext query) {
    String sql = SqlLiterals.typed(query.start, query.stop);
    String name = query.name() == null ? null : SqlLiterals.text(query.name());
    if (name != null && !Names.isValid(name)) {
      throw Errors.at(
          query.name(),
          "a query's name has 1 to " + Names.MAX_LENGTH + " characters and no control characters");
    }
    Token start = query.start;
    return new Statement.Query(
        name, sql, Errors.source(start), start.getLine(), Errors.column(start));
  }
}
