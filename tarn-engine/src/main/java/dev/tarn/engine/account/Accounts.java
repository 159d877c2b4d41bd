package dev.tarn.engine.account;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import dev.tarn.core.table.Names;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse's accounts. Safe for many threads. A change shows at once in this process, and within
 * a second in others. Names ignore case, as all names do.
 */
public final class Accounts {
  public static final String FIRST_USER = "tarn";

  private static final String KIND = "security";
  private static final String DOCUMENT = "accounts";
  private static final long REREAD_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final Pattern NAME = Pattern.compile("[^\\p{C}:]{1,63}");

  private final Documents documents;
  private final byte[] processKey = ScramVerifier.randomBytes(32);

  /** By user, a keyed hash of the last verifier and password that matched. */
  private final Map<String, byte[]> proven = new ConcurrentHashMap<>();

  private volatile @Nullable Reading latest;

  private record Reading(Roster roster, long atNanos) {}

  public Accounts(Documents documents) {
    this.documents = documents;
  }

  /**
   * Creates the admin {@code tarn} on a server's first start, and whenever there is no account.
   * Returns the password if it had to make one up.
   */
  public Optional<String> bootstrap(@Nullable String password) {
    boolean given = password != null && !password.isEmpty();
    String chosen =
        given
            ? requireNonNull(password)
            : Base64.getUrlEncoder().encodeToString(ScramVerifier.randomBytes(18));
    Account first = account(FIRST_USER, Role.ADMIN, ScramVerifier.of(chosen));
    Roster after =
        change(
            before -> {
              Roster served = new Roster(true, before.secret(), before.accounts());
              boolean wanted = !before.served() || before.accounts().isEmpty();
              return wanted && !before.accounts().containsKey(FIRST_USER)
                  ? served.with(FIRST_USER, first)
                  : served;
            });
    boolean created = first.equals(after.accounts().get(FIRST_USER));
    return created && !given ? Optional.of(chosen) : Optional.empty();
  }

  public Optional<Account> find(String name) {
    return Optional.ofNullable(roster().accounts().get(Names.fold(name)));
  }

  public List<Account> all() {
    return List.copyOf(roster().accounts().values());
  }

  /** Checks a plain password. A wrong one takes as long whether or not the user exists. */
  public Optional<Account> authenticate(String name, String password) {
    Optional<Account> account = find(name);
    ScramVerifier verifier = account.map(Account::verifier).orElseGet(() -> decoy(name));
    byte[] proof = ScramVerifier.hmac(processKey, (verifier.stored() + password).getBytes(UTF_8));
    if (!MessageDigest.isEqual(proof, proven.get(Names.fold(name)))) {
      if (!verifier.matches(password)) {
        return Optional.empty();
      }
      proven.put(Names.fold(name), proof);
    }
    return account;
  }

  /** Stands in for the verifier of a user who does not exist, so that a login does not tell. */
  public ScramVerifier decoy(String name) {
    byte[] salt =
        ScramVerifier.hmac(roster().secret().getBytes(UTF_8), Names.fold(name).getBytes(UTF_8));
    return ScramVerifier.unmatchable(Arrays.copyOf(salt, ScramVerifier.SALT_BYTES));
  }

  public void create(String name, Role role, ScramVerifier verifier) {
    if (!NAME.matcher(name).matches()) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "A user's name has 1 to 63 characters, and no colon or control character");
    }
    Account account = account(Names.fold(name), role, verifier);
    change(
        before -> {
          if (before.accounts().containsKey(account.name())) {
            throw new TarnException(
                ErrorCode.ALREADY_EXISTS, "User %s already exists: use ALTER USER", account.name());
          }
          return before.with(account.name(), account);
        });
  }

  /** Changes what is not null. */
  public void alter(String name, @Nullable Role role, @Nullable ScramVerifier verifier) {
    replace(
        name,
        before ->
            new Account(
                before.name(),
                role == null ? before.role() : role,
                verifier == null ? before.verifier() : verifier,
                before.createdAt()));
  }

  public void drop(String name) {
    replace(name, before -> null);
    proven.remove(Names.fold(name));
  }

  private void replace(String name, Function<Account, @Nullable Account> replacement) {
    change(
        before -> {
          Account account = before.accounts().get(Names.fold(name));
          if (account == null) {
            throw new TarnException(
                ErrorCode.USER_NOT_FOUND, "There is no user %s: sys.users lists them", name);
          }
          Roster after = before.with(account.name(), replacement.apply(account));
          if (before.hasAdmin() && !after.hasAdmin()) {
            throw new TarnException(
                ErrorCode.OBJECT_IN_USE, "%s is the only admin: make another one first", name);
          }
          return after;
        });
  }

  private static Account account(String name, Role role, ScramVerifier verifier) {
    return new Account(name, role, verifier, Instant.now().truncatedTo(ChronoUnit.MICROS));
  }

  private synchronized Roster change(UnaryOperator<Roster> change) {
    return remember(
        documents.update(KIND, DOCUMENT, text -> Optional.of(change.apply(read(text)).write())));
  }

  private Roster roster() {
    Reading reading = latest;
    return isRecent(reading) ? requireNonNull(reading).roster() : reread();
  }

  private synchronized Roster reread() {
    Reading reading = latest;
    return isRecent(reading)
        ? requireNonNull(reading).roster()
        : remember(documents.get(KIND, DOCUMENT));
  }

  private static boolean isRecent(@Nullable Reading reading) {
    return reading != null && System.nanoTime() - reading.atNanos() < REREAD_NANOS;
  }

  private Roster remember(Optional<String> text) {
    Roster roster = read(text);
    latest = new Reading(roster, System.nanoTime());
    return roster;
  }

  private static Roster read(Optional<String> text) {
    return text.map(Roster::read).orElseGet(Roster::empty);
  }
}
