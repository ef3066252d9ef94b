#!/usr/bin/env bash
# The examples build against an installed CMake package and draw what they should.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

need xvfb-run
install_and_move
cp -r "$root/examples" source
configure source built "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build built --parallel 2

ball ball.nrrd
built/render_png ball.nrrd ball.png
expect_color ball.png 246 246 20 'a > 50'
expect_color ball.png 0 0 80 'a == 0'
! built/render_png absent.nrrd absent.png 2>message || fail "a missing file went unnoticed"
grep -q absent.nrrd message || fail "the message does not name the file"

"$prefix/bin/opalray" render ball.nrrd --preset fire --legend --size 200x150 --save-scene scene.json
built/render_scene scene.json scene.png
"$prefix/bin/opalray" render scene.json -o program.png
cmp scene.png program.png || fail "the example and the program draw the scene differently"
expect_color scene.png 95 70 10 'r > 100'

on_display() {
  xvfb-run -a -s '-screen 0 1280x1024x24 -noreset' "$@"
}

on_display built/minimal 1 minimal.png
expect_color minimal.png 0 0 80 'r < 20 && b < 30'          # the background
expect_color minimal.png 420 350 30 'b > 120 && b > r + 50' # the volume
expect_color minimal.png 346 460 8 'r > 190 && b < 60'      # the ring, in front of the volume
expect_color minimal.png 345 215 10 'b > 110 && r > 110'    # the ring, through the volume

if pkg-config --exists sdl2; then
  on_display built/sdl ball.nrrd sdl.png
  expect_color sdl.png 390 230 20 'r > b + 30'   # the ball, above the plane
  expect_color sdl.png 390 440 10 'b > r + 80' # the plane, which hides its lower half
fi

expect_flame() {
  expect_color "$1" 470 400 10 'r > 245 && g > 200'    # the flame, tone-mapped
  expect_color "$1" 453 281 4 'r < 120'                # a bead, in front of the flame
  expect_color "$1" 700 480 20 'b > 100'               # the floor in moonlight
  expect_color "$1" 560 520 20 'b < 75 && r > b + 50' # the flame's shadow, which only it lights
}
on_display built/deferred 2 early.png
expect_color early.png 470 300 10 'r < 190' # the flame has yet to rise this far
on_display built/deferred 30 late.png
expect_flame late.png

# With a toolkit the simulation has a kernel, and runs it if the volume is drawn on a GPU.
if [ -n "${NVCC:-}" ]; then
  cmake -S source -B with-cuda "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_CUDA_COMPILER=$NVCC"
  cmake --build with-cuda --target deferred --parallel 2
  on_display with-cuda/deferred 30 cuda.png | tee output
  grep -qE 'on cpu .* host memory|on cuda .* device memory' output || fail "the field is misplaced"
  expect_flame cuda.png
fi
