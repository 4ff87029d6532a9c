package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.mysql.StatementTokens.Token;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Decides whether a logged statement can change a table's rows or columns. It looks at words, not
 * grammar, so that no dialect's syntax can slip past it or stop the job over another table.
 */
final class BinlogStatement {
  static final String LOGGED_AS_STATEMENT =
      "a change was logged as a statement, by a session whose binlog_format is not ROW";

  /** MariaDB's ANALYZE runs the statement that follows it. */
  private static final Pattern DML =
      Pattern.compile("(ANALYZE (FORMAT = \\S+ )?)?(INSERT|REPLACE|UPDATE|DELETE|LOAD|WITH) .*");

  /** These are logged only if a stored function that they call has written. */
  private static final Pattern CALL = Pattern.compile("(SELECT|DO|CALL|VALUES|\\() .*");

  private static final Pattern CREATE_TABLE =
      Pattern.compile("CREATE (OR REPLACE )?(TEMPORARY )?TABLE .*");
  private static final Pattern INTO_ONE_TABLE =
      Pattern.compile("((INSERT|REPLACE)( IGNORE)? INTO|DELETE FROM|UPDATE) ");
  private static final Pattern REDEFINITION =
      Pattern.compile("(DROP (?!TEMPORARY|INDEX|USER|ROLE)|RENAME TABLE|CREATE OR REPLACE).*");

  private static final Pattern HARMLESS_ALTERATION =
      Pattern.compile(
          "(?s)(ADD (CONSTRAINT ((?!PRIMARY )\\S+"
              + " )?)?(INDEX|KEY|UNIQUE|FULLTEXT|SPATIAL|CHECK|FOREIGN)|DROP"
              + " (INDEX|KEY|FOREIGN|CHECK)|RENAME (INDEX|KEY)|(ENABLE|DISABLE) KEYS|ALTER (COLUMN"
              + " )?\\S+ (SET|DROP) DEFAULT|ALGORITHM|LOCK|COMMENT|AUTO_INCREMENT|FORCE|ENGINE (="
              + " )?INNODB)( .*)?");
  private static final Pattern HARMFUL_WORDS =
      Pattern.compile("(^| )(CASCADE|SET NULL|PARTITION|CONVERT)( |$)");

  private static final Pattern LISTED = Pattern.compile("(?s)(?:use `((?:[^`]|``)*+)`; )?(.*)");
  private static final int HEAD_WORDS = 6;

  private final String database;
  private final List<Token> tokens;

  /** The first words, which say what kind of statement it is. */
  private final String head;

  BinlogStatement(String database, String sql) {
    this(database, sql, 0);
  }

  BinlogStatement(String database, String sql, long sqlMode) {
    this.database = database;
    List<Token> all = StatementTokens.of(sql, sqlMode);
    List<String> words = all.stream().map(Token::word).toList();
    boolean prefixed = words.size() > 2 && words.subList(0, 2).equals(List.of("SET", "STATEMENT"));
    this.tokens = all.subList(prefixed ? words.indexOf("FOR") + 1 : 0, all.size());
    this.head = words(0, HEAD_WORDS);
  }

  /** The statement of an event that SHOW BINLOG EVENTS lists, if the event has one. */
  static Optional<BinlogStatement> listed(BinlogListing.Entry entry, UnaryOperator<String> fold) {
    Matcher query = LISTED.matcher(entry.info());
    if (!entry.type().startsWith("Query") || !query.matches()) {
      return Optional.empty();
    }
    String database = requireNonNullElse(query.group(1), "").replace("``", "`");
    return Optional.of(new BinlogStatement(fold.apply(database), fold.apply(query.group(2))));
  }

  /** What the statement did to the table, unless that is nothing that a copy of it would notice. */
  Optional<String> effectOn(TableName table) {
    String verb = word(0);
    if (DML.matcher(head).matches()) {
      return onlyIf(mentions(table), LOGGED_AS_STATEMENT);
    }
    if (dropsPrimaryIndex() && mentions(table)) {
      return Optional.of(PlanOutdatedException.ALTERED);
    }
    if (head.matches("(DROP|CREATE OR REPLACE) (DATABASE|SCHEMA)\\b.*")) {
      return onlyIf(
          tokens.stream().anyMatch(token -> token.text().equals(table.namespace())),
          "its database was dropped at the source");
    }
    if (verb.equals("TRUNCATE")) {
      return onlyIf(mentions(table), "the table was truncated at the source");
    }
    if (head.matches("(DROP|RENAME|CREATE OR REPLACE) TABLES?\\b.*")) {
      boolean hit = verb.equals("CREATE") ? names(afterTableKeyword(), table) : mentions(table);
      return onlyIf(hit, "the table was dropped, renamed or replaced at the source");
    }
    if (head.matches("ALTER (ONLINE )?(IGNORE )?TABLE\\b.*")) {
      int name = afterTableKeyword();
      // EXCHANGE PARTITION and CONVERT TABLE move the rows of a second table.
      boolean second = hasWord("EXCHANGE|CONVERT") && mentions(table);
      boolean harmful =
          words(0, name).contains("IGNORE")
              || !isHarmless(name + (word(name + 1).equals(".") ? 3 : 1));
      return onlyIf(second || (names(name, table) && harmful), PlanOutdatedException.ALTERED);
    }
    return Optional.empty();
  }

  /** Whether it is a write that can have changed tables that it does not name. */
  boolean mayWriteIndirectly() {
    if (CREATE_TABLE.matcher(head).matches()) {
      // Under binlog_format=ROW, the query that fills a new table is not logged.
      return hasWord("SELECT")
          || IntStream.range(0, tokens.size())
              .anyMatch(i -> words(i, i + 2).matches("VALUES ROW|AS VALUES|AS TABLE"));
    }
    return (DML.matcher(head).matches() && !isPlainSystemWrite()) || CALL.matcher(head).matches();
  }

  /**
   * Managed servers log their heartbeats as statements. A table of the database {@code mysql} can
   * have no trigger, so a write to it that calls nothing reaches nothing else.
   */
  private boolean isPlainSystemWrite() {
    Matcher verb = INTO_ONE_TABLE.matcher(head);
    if (!verb.lookingAt() || hasWord("SELECT|TABLE")) {
      return false;
    }
    int name = verb.group().split(" ").length;
    boolean qualified = word(name + 1).equals(".");
    int after = name + (qualified ? 3 : 1);
    return (qualified ? text(name) : database).equals("mysql")
        && word(after).matches("\\(|VALUES?|SET|WHERE|")
        && IntStream.range(after + 1, tokens.size())
            .noneMatch(
                i ->
                    word(i).equals("(")
                        && (word(i - 2).equals(".")
                            || !word(i - 1).matches("VALUES?|IN|NOW|[,=(]")));
  }

  boolean isDdl() {
    return word(0).matches("CREATE|ALTER|DROP|RENAME");
  }

  /** Whether it may have taken away or replaced one of the tables, views or routines it names. */
  boolean redefines() {
    return REDEFINITION.matcher(head).matches()
        || (word(0).equals("ALTER") && hasWord("VIEW|RENAME"));
  }

  /** Whether it may have taken away a trigger or the like from an object that it does not name. */
  boolean redefinesUnnamed() {
    return redefines() && hasWord("TRIGGER|DATABASE|SCHEMA");
  }

  /** See {@link StatementTokens#names}. */
  Set<String> names() {
    return StatementTokens.names(tokens);
  }

  /** The primary key is an index named PRIMARY, and can be dropped as one. */
  private boolean dropsPrimaryIndex() {
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i ->
                word(i).equals("DROP")
                    && word(i + 1).matches("INDEX|KEY")
                    && text(word(i + 2).equals("IF") ? i + 4 : i + 2).equalsIgnoreCase("PRIMARY"));
  }

  /** Whether it may have dropped one of the table's indexes. */
  boolean dropsIndexOf(TableName table) {
    boolean drops =
        IntStream.range(0, tokens.size())
            .anyMatch(
                i ->
                    (word(i) + " " + word(i + 1)).matches("DROP (INDEX|KEY)")
                        || (word(i).equals("REPLACE") && word(0).equals("CREATE")));
    return drops && mentions(table) && hasWord("INDEX|KEY");
  }

  private int afterTableKeyword() {
    int at = 0;
    while (!word(at).equals("TABLE") && at < tokens.size()) {
      at++;
    }
    return word(at + 1).equals("IF") ? at + 3 : at + 1;
  }

  /** Whether every comma-separated alteration from {@code start} on leaves rows and columns be. */
  private boolean isHarmless(int start) {
    StringJoiner clause = new StringJoiner(" ");
    int depth = 0;
    for (int i = start; i <= tokens.size(); i++) {
      String word = word(i);
      depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
      if (i < tokens.size() && (depth > 0 || !word.equals(","))) {
        clause.add(word);
      } else if (HARMLESS_ALTERATION.matcher(clause.toString()).matches()
          && !HARMFUL_WORDS.matcher(clause.toString()).find()) {
        clause = new StringJoiner(" ");
      } else {
        return false;
      }
    }
    return true;
  }

  private boolean mentions(TableName table) {
    return IntStream.range(0, tokens.size())
        .anyMatch(i -> !word(i - 1).equals(".") && names(i, table));
  }

  /** The caller folds case where the server does. */
  private boolean names(int at, TableName table) {
    boolean qualified = word(at + 1).equals(".");
    return table.namespace().equals(qualified ? text(at) : database)
        && table.name().equals(text(qualified ? at + 2 : at));
  }

  private boolean hasWord(String pattern) {
    return tokens.stream().map(Token::word).anyMatch(Pattern.compile(pattern).asMatchPredicate());
  }

  private String words(int from, int to) {
    return IntStream.range(from, to).mapToObj(this::word).collect(joining(" "));
  }

  private String word(int at) {
    return at >= 0 && at < tokens.size() ? tokens.get(at).word() : "";
  }

  private String text(int at) {
    return at < tokens.size() ? tokens.get(at).text() : "";
  }

  private static Optional<String> onlyIf(boolean hit, String effect) {
    return hit ? Optional.of(effect) : Optional.empty();
  }
}
