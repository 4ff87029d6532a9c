package dev.sievesync.udf.filter.syntax;

/**
 * One word, phrase, literal or sign of a condition.
 *
 * @param value a column's name, a literal's content, or else the text in upper case
 * @param sql how it is written for the source
 * @param offset where it starts in the user's text
 */
public record Token(Role role, String value, String sql, int offset) implements Part {}
