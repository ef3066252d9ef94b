#!/usr/bin/env bash
# A plain C project gets the libraries from a git repository through FetchContent.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

need git
if ! git -C "$root" rev-parse --git-dir >/dev/null; then
  echo "skipped: the sources are not a git checkout"
  exit 77
fi

# A repository of the files as they are now, so that changes not yet committed are tested too.
git init -q -b main origin
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --ignore-failed-read -cT - | tar -C origin -x
git -C origin add -A
git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Snapshot

cp -r "$here/parent" "$here/consumer.c" .
configure parent built "-DREPOSITORY=$work/origin" -DOPALRAY_CUDA=OFF -G 'Unix Makefiles'
grep -q -- -O3 built/_deps/opalray-build/src/core/CMakeFiles/opalray.dir/flags.make ||
  fail "without a build type, the marcher is not optimized"

# Optimizing the marcher would take most of this test's time.
configure parent built -DCMAKE_BUILD_TYPE=Unoptimized
cmake --build built --parallel 2
built/consumer

[ ! -e built/compile_commands.json ] || fail "the parent was made to export its commands"
[ ! -e built/CPackConfig.cmake ] || fail "the parent was given our package"
! grep -iE 'glfw|cglm|cmocka|OPALRAY_FONT' built/CMakeCache.txt ||
  fail "a dependency of the program or the tests was looked for"
cmake --install built --prefix installed
[ ! -e installed ] || fail "the parent installs our files"
