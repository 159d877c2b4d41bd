package dev.tarn.engine.routing;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.ViewVersion;
import org.jspecify.annotations.Nullable;

/**
 * A view that answers part of a query.
 *
 * @param states the name under which the routed SQL reads the view's table
 * @param correction the changes to lay over it, or null if it is read as it is
 * @param needsRecovery whether the answer depends on states that a removal can leave unknown
 * @param detail how fresh it is, for users
 */
public record Route(
    ViewVersion view,
    TableName states,
    @Nullable Backlog correction,
    boolean needsRecovery,
    String detail) {}
