#!/usr/bin/env bash
# The core and the readers build, install and draw on a machine that has no OpenGL.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# These come before the system's own headers.
mkdir -p absent/GL absent/EGL
for header in GL/gl.h GL/glext.h EGL/egl.h; do
  echo '#error OpenGL is not installed' >"absent/$header"
done

# Optimizing the marcher would take most of this test's time.
configure "$root" built -DOPALRAY_OPENGL=OFF -DOPALRAY_CUDA=OFF -DCMAKE_BUILD_TYPE=Unoptimized \
  -DCMAKE_DISABLE_FIND_PACKAGE_OpenGL=ON "-DCMAKE_C_FLAGS=-I$work/absent" -DCMAKE_INSTALL_LIBDIR=lib
cmake --build built --parallel 2
cmake --install built --prefix prefix
! find prefix | grep -E 'gl\.|session|document' || fail "a part that needs OpenGL was installed"
! grep -E 'lib(E?GL|OpenGL|X11)' <(ldd prefix/lib/libopalray-io.so) || fail "a display library is needed"

"$CC" -std=c11 "$root/examples/render_png.c" -Iprefix/include -Lprefix/lib -lopalray-io -lopalray \
  -lm "-Wl,-rpath,$work/prefix/lib" -o render_png
ball ball.nrrd
./render_png ball.nrrd ball.png
expect_color ball.png 246 246 20 'a > 50'
