package dev.tarn.engine.view;

/**
 * What a refresh did.
 *
 * @param detail why it was full, or what it covered, for users
 */
public record RefreshResult(boolean full, String detail) {}
