#!/usr/bin/env bash
# An installed tree works after a move, and its libraries export the public functions alone.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

install_and_move

# check_library NAME HEADER...
check_library() {
  local file=$prefix/$LIBDIR/$1.so headers=("${@:2}") loaded
  [ "$(dynamic SONAME "$file")" = "$1.so.0" ] || fail "the soname of $1 has moved"
  [ "$(dynamic 'R[UN]*PATH' "$file")" = "\$ORIGIN" ] || fail "$1 has the wrong run path"
  diff <(sed -n 's/^OPR_API [^(]*\b\(opr_[a-z0-9_]*\)(.*/\1/p' \
    "${headers[@]/#/$prefix/include/opalray/}" | sort) \
    <(nm -D --defined-only "$file" | awk '{print $3}' | sort) ||
    fail "${headers[*]} (<) and the exports of $1 (>) differ"

  loaded=$(ldd -r "$file" 2>&1)
  ! grep -E 'libcuda|not found|undefined symbol' <<<"$loaded" || fail "$1 does not stand alone"
  [ "$1" = libopalray ] || grep -qF "libopalray.so.0 => $prefix/" <<<"$loaded" ||
    fail "$1 does not load the libopalray beside it"
}
check_library libopalray base.h facts.h volume.h transfer.h render.h filter.h threads.h
check_library libopalray-gl gl.h
check_library libopalray-io io.h
check_library libopalray-session document.h session.h

! grep -E 'GL|X11' <(ldd "$prefix/$LIBDIR/libopalray.so") || fail "the core needs a display library"
! grep -iE 'glfw|imgui|mpi' <(dynamic NEEDED "$prefix/$LIBDIR/libopalray-session.so") ||
  fail "the session needs a library of the program's"
for library in "$prefix/$LIBDIR"/libopalray*.so; do
  ! nm -Du "$library" | grep -E ' (printf|puts|perror|stdout|exit|signal|sigaction)(@|$)' ||
    fail "$library may print, exit or catch signals"
done
! grep -rIF -e "$root/" -e "$build/" -e "$work/" "$prefix" || fail "a file names a fixed folder"
[ ! -f /usr/share/doc/fonts-dejavu-core/copyright ] ||
  grep -q Bitstream "$prefix/share/doc/opalray/DejaVu-copyright" || fail "the font's notice is missing"

use_prefix "$prefix"

mkdir finder
cat >finder/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(Finder C)
find_package(Opalray 0.1 REQUIRED)
find_package(opalray REQUIRED)
add_executable(consumer "$here/consumer.c")
target_link_libraries(consumer opalray::opalray opalray::gl opalray::io)
END
configure finder finder/build "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build finder/build
finder/build/consumer

# The installed program finds the benchmark beside itself, even through a link.
ball ball.nrrd
ln -s "$prefix/bin/opalray" linked
./linked bench ball.nrrd --scenes-only --size 16x16 --voxels 8 --backend cpu --json >report
grep -q '"samples"' report || fail "the benchmark gave no report"

# The program in the build folder needs nothing else from there.
cp "$build/opalray" alone
! grep -E 'libopalray|libcuda' <(dynamic NEEDED alone) || fail "the program is not self-contained"
./alone render ball.nrrd --size 64x64 --background transparent -o ball.png
expect_color ball.png 30 30 4 'a > 50'
expect_color ball.png 0 0 4 'a == 0'
! ./alone bench 2>message || fail "the benchmark ran from another folder"
grep -q opalray-bench message || fail "the message does not name the benchmark"
