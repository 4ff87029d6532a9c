package dev.sievesync.udf.filter.syntax;

import dev.sievesync.udf.filter.syntax.Lexeme.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Gives each lexeme its role. A word is a keyword only where one can stand, so a column named
 * {@code end} or {@code date} needs no quotes.
 */
record Tokenizer(Grammar grammar, TokenCursor cursor) {
  static List<Token> read(
      Grammar grammar, ConditionText source, Predicate<List<String>> isOwnTable) {
    TokenCursor cursor = new TokenCursor(grammar, source);
    return new Tokenizer(grammar, cursor).readAll(new ValueReader(grammar, cursor, isOwnTable));
  }

  private List<Token> readAll(ValueReader values) {
    while (true) {
      if (Vocabulary.QUERY_WORDS.contains(cursor.peek(0).keyword())) {
        throw cursor.refuse(
            "a filter sees one row of its own table and cannot hold a query. Write only what"
                + " follows WHERE, and list the values of a subquery.");
      } else if (cursor.expectsValue()) {
        values.readValue();
      } else if (cursor.peek(cursor.peek(0).is(";") ? 1 : 0).shape() == Shape.END) {
        return cursor.tokens();
      } else {
        readOperator();
      }
    }
  }

  private void readOperator() {
    for (int length = Vocabulary.LONGEST_PHRASE; length > 0; length--) {
      String typed = cursor.phrase(length);
      String phrase = grammar.synonyms().getOrDefault(typed, typed);
      Optional<Role> role =
          Optional.ofNullable(Vocabulary.OPERATORS.get(phrase))
              .or(() -> Optional.ofNullable(Vocabulary.CONNECTIVES.get(phrase)))
              .or(() -> Optional.ofNullable(grammar.operators().get(phrase)));
      if (role.isPresent()) {
        cursor.add(role.get(), phrase, phrase, length);
        if (role.get() == Role.AS || role.get() == Role.DOUBLE_COLON) {
          new TypeReader(grammar, cursor).readType();
        } else if (phrase.equals("COLLATE")) {
          readCollation();
        }
        return;
      }
    }
    throw cursor.refuse(
        switch (cursor.peek(0).keyword()) {
          case ";" ->
              "a filter is one condition, not several statements. Join them with AND or OR.";
          case "==" -> "SQL compares with a single =.";
          case "ORDER", "LIMIT", "GROUP", "HAVING" ->
              "a filter judges each row alone and cannot order, group or count. Remove this"
                  + " clause.";
          default ->
              "this is not an operator that the source has. Look for a missing AND, OR or comma,"
                  + " or for text without its quotes.";
        });
  }

  private void readCollation() {
    Lexeme name = cursor.peek(0);
    if (!name.isName() && name.shape() != Shape.TEXT) {
      throw cursor.refuse("the name of a collation is missing here.");
    }
    // Unquoted, it is for the source to fold its case.
    String sql = name.shape() == Shape.WORD ? name.text() : grammar.quoteName().apply(name.text());
    cursor.add(Role.OPAQUE, sql, sql, 1);
  }
}
