#!/usr/bin/env bash
# Each installed header compiles alone as C and C++, and so do the snippets in the manual.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

need c++
install_and_move
strict=(-fsyntax-only "-I$prefix/include" -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion
  -Wundef -Wcast-qual)

for header in "$prefix"/include/opalray/*.h; do
  echo "#include <opalray/${header##*/}>" >alone.h
  "$CC" -x c -std=c11 "${strict[@]}" -Wstrict-prototypes alone.h
  for standard in c++11 c++20; do
    c++ -x c++ -std=$standard "${strict[@]}" -Wold-style-cast -Wzero-as-null-pointer-constant alone.h
  done
done

# The page's blocks read as one function, but for those that define a function of their own.
blocks() {
  awk -v defining="$1" '
    /^```/ { inside = $0 == "```c"; first = 1; next }
    inside && first { wanted = (/^static /) == defining; first = 0 }
    inside && wanted' "$root/docs/${2:-embedding}.md"
}
compile_page() {
  "$CC" -std=c11 "${strict[@]}" page.c
  c++ -x c++ -std=c++20 "${strict[@]}" page.c
}

cat >page.c <<END
#include <opalray/gl.h>
#include <opalray/io.h>
#include <stdio.h>
#include <string.h>
$(blocks 1)
opr_status page(const float *view, const float *projection, const float *field, void *stream,
                int width, int height, uint8_t *pixels, const opr_volume *pet,
                const opr_volume *organs, const unsigned *depth, const unsigned *color,
                const double *towards_light, unsigned shadow_depth,
                const float *world_to_shadow_texture, const float *model, const float *light_view,
                const float *light_projection, unsigned transmittance, unsigned scene_depth,
                unsigned volume_color, unsigned volume_depth)
{
$(blocks 0)
$(blocks 0 engines)
$(blocks 0 ../README)
return OPR_OK;
}
END
compile_page

cat >page.c <<END
#include <opalray/session.h>
#include <stdio.h>
#include <stdlib.h>
opr_status page(const opr_volume *field, const float *positions, const uint32_t *indices)
{
$(blocks 0 documents)
return OPR_OK;
}
END
compile_page
