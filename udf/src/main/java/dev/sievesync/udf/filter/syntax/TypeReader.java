package dev.sievesync.udf.filter.syntax;

import dev.sievesync.udf.filter.syntax.Lexeme.Shape;

/** Reads the name of a type, which may be several words and have a size. */
record TypeReader(Grammar grammar, TokenCursor cursor) {
  /** How many of the next words name a type. */
  int typeWords() {
    int words = Vocabulary.LONGEST_PHRASE;
    while (words > 0 && !grammar.types().containsKey(cursor.phrase(words))) {
      words--;
    }
    return words;
  }

  void readType() {
    int words = typeWords();
    if (words == 0) {
      throw cursor.refuse(
          "a filter cannot cast to this type. "
              + Vocabulary.nearest(cursor.peek(0).text(), grammar.types()));
    }
    StringBuilder sql = new StringBuilder(cursor.phrase(words));
    int length = words;
    if (cursor.peek(length).is("(")) {
      do {
        if (cursor.peek(length + 1).shape() != Shape.NUMBER) {
          throw cursor.refuse("the size of this type must be a number.");
        }
        sql.append(cursor.peek(length).text()).append(cursor.peek(length + 1).text());
        length += 2;
      } while (cursor.peek(length).is(","));
      if (!cursor.peek(length++).is(")")) {
        throw cursor.refuse("the size of this type is never closed. Add a ).");
      }
      sql.append(')');
    }
    if (cursor.peek(length).is("[") && cursor.peek(length + 1).is("]")) {
      sql.append("[]");
      length += 2;
    }
    cursor.add(Role.TYPE, cursor.phrase(words), sql.toString(), length);
  }
}
