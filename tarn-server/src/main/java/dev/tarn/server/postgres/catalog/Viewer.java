package dev.tarn.server.postgres.catalog;

import dev.tarn.engine.account.Account;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Who is looking at the catalog, and from where. Each part is asked for when it is needed. */
public record Viewer(
    Supplier<Account> account,
    Supplier<List<Account>> accounts,
    Supplier<String> schema,
    Supplier<Map<String, String>> settings) {}
