package dev.tarn.engine.parse;

import dev.tarn.engine.statement.Statement;

/**
 * A statement and where it starts.
 *
 * @param position that of its first word, after any comments
 */
public record ParsedStatement(Statement statement, Position position) {}
