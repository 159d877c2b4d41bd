# What the manual's commands mean in a test. A page's own script comes after this one: it may
# redefine these, and its `setup` makes whatever the page takes for granted.

# Has the test's JVM run a command, which it finds in files. That JVM has another working folder.
in_process() {
  local argument status
  for argument; do
    [ ! -e "$argument" ] || argument=$PWD/$argument
    printf '%s\0' "$argument"
  done >"$CALL/arguments"
  cat >"$CALL/in"
  echo >&3
  read -r status <&4
  cat "$CALL/out"
  cat "$CALL/err" >&2
  return "$status"
}

options_exist() {
  local help argument
  help=$(in_process "$1" --help)
  for argument; do
    [[ $argument != --* ]] || grep -qE -- "${argument%%=*}([^a-z-]|$)" <<<"$help" ||
      { echo "tarn $1 has no option $argument"; return 1; }
  done
}

# A command that names another machine, or that never ends, is not run: its options are looked up.
tarn() {
  case " $* " in
    *://* | *" --spark"* | *" --kudu-masters"* | " serve "* | *" --serve "*) options_exist "$@" ;;
    " demo ") in_process demo --rows 1000 ;;
    *) in_process "${@/#--follow/--follow=false}" ;;
  esac
}
./tarn() { tarn "$@"; }

sql() { tarn sql -e "$1"; }

pipeline() {
  printf '%s' "$1" >pipeline.yaml
  tarn ingest --pipeline pipeline.yaml --follow
}

# Builds are not run: the modules and tests that they name are looked up.
mvn() {
  local name
  while [ $# -gt 0 ]; do
    case $1 in
      -pl) for name in ${2//,/ }; do ls "$CHECKOUT/$name/pom.xml"; done ;;
      -Dtest=*)
        for name in $(tr , ' ' <<<"${1#*=}"); do
          find "$CHECKOUT"/tarn-*/src/test -name "${name%%#*}.java" | grep . ||
            { echo "There is no test $name"; return 1; }
        done
        ;;
    esac
    shift
  done
}

# Nor are benchmarks.
tarn-bench/run() { [ -x "$CHECKOUT/tarn-bench/run" ]; }

orders() {
  sql "CREATE TABLE orders (id BIGINT PRIMARY KEY, region STRING, amount DECIMAL(9,2), placed TIMESTAMP);
    INSERT INTO orders VALUES (7, 'north', 10, '2026-01-02 03:04:05')"
}

# Gives a table so many more versions.
commits() {
  sql "$(for ((i = 0; i < $2; i++)); do echo "UPDATE $1 SET amount = amount + 1;"; done)"
}

setup() { :; }
