# Shared by the tests in this folder, each of which takes the build folder as its argument.
# Sourcing it moves into a temporary folder that is removed on exit.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
build=$(cd "$1" && pwd)
: "${CC:=cc}" "${LIBDIR:=lib}"
unset DESTDIR DISPLAY LD_LIBRARY_PATH "${!GIT_@}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# need PROGRAM...: skips the test without them, except in CI.
need() {
  local program
  for program; do
    command -v "$program" >/dev/null && continue
    [ -z "${CI:-}" ] || fail "$program is missing"
    echo "skipped: $program is missing"
    exit 77
  done
}

# Installs in one place and moves the tree to $prefix.
install_and_move() {
  cmake --install "$build" --prefix "$work/first" >/dev/null
  prefix=$work/moved
  mv "$work/first" "$prefix"
}

# configure SOURCE FOLDER [OPTION...]: as on a machine with no C++ or CUDA compiler.
configure() {
  CXX=false cmake -S "$1" -B "$2" -DCMAKE_CUDA_COMPILER=NOTFOUND "${@:3}"
}

# dynamic TAG FILE: the values of one tag in the dynamic section.
dynamic() {
  readelf -d "$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p"
}

# use_prefix PREFIX: builds the consumer through pkg-config and runs it, then runs the program.
use_prefix() {
  local -x PKG_CONFIG_LIBDIR=$1/$LIBDIR/pkgconfig PKG_CONFIG_PATH=''
  local flags
  read -ra flags < <(pkg-config --cflags --libs opalray-gl opalray-io)
  "$CC" -std=c11 "$here/consumer.c" "${flags[@]}" -o consumer \
    "-Wl,-rpath,$(pkg-config --variable=libdir opalray)"
  ./consumer
  read -ra flags < <(pkg-config --cflags --libs opalray-session)
  "$CC" -std=c11 "$root/examples/render_scene.c" "${flags[@]}" -o render_scene \
    "-Wl,-rpath,$(pkg-config --variable=libdir opalray)"
  ! ./render_scene absent.json absent.png 2>message || fail "a missing scene went unnoticed"
  grep -q 'absent.json: cannot open' message || fail "the session library does not run"
  [[ $("$1/bin/opalray" --version) == *"$(pkg-config --modversion opalray)"* ]] ||
    fail "the program and opalray.pc differ in version"
}

# expect_color PICTURE X Y SIDE CONDITION: tests the mean r, g, b and a of a square.
expect_color() {
  local r g b a
  read -r r g b a < <("$build/tests/mean_color" "${@:1:4}")
  (($5)) || fail "$1 at $2,$3 has r=$r g=$g b=$b a=$a, not $5"
}

# ball FILE: writes a volume that holds a ball in its middle.
ball() {
  printf 'NRRD0004\ntype: float\ndimension: 3\nsizes: 24 24 24\nencoding: ascii\n\n' >"$1"
  awk 'BEGIN {
    for (z = -11.5; z < 12; z++) for (y = -11.5; y < 12; y++) for (x = -11.5; x < 12; x++) {
      inside = 120 - x * x - y * y - z * z
      print (inside > 0 ? inside : 0)
    }
  }' >>"$1"
}
