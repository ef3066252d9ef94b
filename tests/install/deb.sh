#!/usr/bin/env bash
# The Debian package declares what it needs, and works when unpacked.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

need dpkg-deb dpkg-shlibdeps file
cpack --config "$build/CPackConfig.cmake" -B "$work/out"
package=$(echo out/opalray_*.deb)
dpkg-deb -x "$package" tree
dpkg-deb -e "$package" control

depends=$(dpkg-deb -f "$package" Depends)
echo "Depends: $depends"
! grep -iE 'cuda|nvidia|opalray' <<<"$depends" || fail "a dependency is too many"
grep -qx 'activate-noawait ldconfig' control/triggers || fail "ldconfig is not triggered"

# Every library that a packaged file loads is ours, or comes from a package in Depends.
tr , '\n' <<<"$depends" | awk '{print $1}' | xargs dpkg-query -L | sed 's|.*/||' >provided
for file in tree/usr/bin/opalray{,-bench} "tree/usr/$LIBDIR"/libopalray*.so; do
  for library in $(dynamic NEEDED "$file" | grep -v '^libopalray'); do
    grep -qxF "$library" provided || fail "nothing in Depends provides $library"
  done
done

use_prefix "$work/tree/usr"
