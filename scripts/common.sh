# Shared by the scripts in this folder. Source it; it runs nothing.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

build_packages=(build-essential cmake ninja-build pkg-config
  libglfw3-dev libcglm-dev libstb-dev libegl-dev libgl-dev libopengl-dev
  libegl-mesa0 libgl1-mesa-dri fonts-dejavu-core libjansson-dev libimgui-dev libgl1
  libteem-dev libnifti2-dev libtiff-dev libexpat1-dev zlib1g-dev libbz2-dev liblz4-dev liblzma-dev
  libisal-dev libdcmtk-dev libopenjp2-7-dev libblosc-dev libzstd-dev libopenmpi-dev libpng-dev
  libjpeg-dev libzip-dev libcharls-dev libhdf5-dev libnetcdf-dev)
test_packages=(libcmocka-dev libsdl2-dev libx11-dev xvfb xauth xdotool locales
  git file dpkg-dev ffmpeg groff-base openmpi-bin
  python3-pytest python3-numpy python3-pil python3-tifffile python3-pydicom python3-nibabel
  python3-vtk9 python3-zarr python3-h5py python3-netcdf4
  python3-cffi python3-tqdm python3-venv chromium)

# install_packages PACKAGE...: installs those that are missing, and says which.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The Debian names are: $*" >&2
    return 0
  fi
  local package missing=() sudo=()
  for package; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  # One unreachable repository fails the update, yet the packages may still be there.
  "${sudo[@]}" apt-get update -qq >&2 || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_python_tools FOLDER PACKAGE==VERSION...: makes a virtual environment that holds those from
# PyPI, unless it does already. Options for venv may come before the folder.
install_python_tools() {
  local options=() python=/usr/bin/python3
  while [[ $1 = --* ]]; do options+=("$1") && shift; done
  local venv=$root/$1
  shift
  [ "$(cat "$venv/installed" 2>/dev/null)" != "$*" ] || return 0
  echo "Installing in $venv: $*" >&2
  [ -x $python ] || python=python3
  $python -m venv --clear "${options[@]}" "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$@"
  echo "$*" >"$venv/installed"
}

# build FOLDER TARGET [CMAKE_OPTION...]: configures and builds, showing details only on failure.
build() {
  local folder=$root/$1 target=$2 generator=()
  shift 2
  mkdir -p "$folder"
  if [ ! -f "$folder/CMakeCache.txt" ]; then
    echo "Building in $folder; the first time takes a few minutes." >&2
    ! command -v ninja >/dev/null || generator=(-G Ninja)
  fi
  if ! { cmake -S "$root" -B "$folder" "${generator[@]}" "$@" &&
    cmake --build "$folder" --target "$target" --parallel "$(nproc)"; } >"$folder/build.log" 2>&1; then
    tail -n 60 "$folder/build.log" >&2
    echo "The build failed; the whole log is $folder/build.log" >&2
    return 1
  fi
}
