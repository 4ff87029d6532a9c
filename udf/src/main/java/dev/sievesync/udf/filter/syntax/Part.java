package dev.sievesync.udf.filter.syntax;

/** A piece of a {@link Node}: one of its own tokens, or an operand. */
public sealed interface Part permits Token, Node {}
