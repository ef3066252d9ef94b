# Where each fuzz target starts from. Source it with $samples set to a folder of files and $seeds
# to an empty one.
# shellcheck shell=bash disable=SC2034,SC2154

# The source files of each target's parser, in src/io. Their strings make its dictionary.
declare -A sources=(
  [clut]='transfer/clut.c' [color-image]='transfer/strip_image.c' [dat]='volume/dat.c'
  [dicom]='volume/dicom/*.c' [gltf]='mesh/gltf/*.c' [kernel]='image/kernel.c'
  [metaimage]='volume/metaimage.c volume/payload_files.c' [mrc]='volume/mrc.c'
  [nifti]='volume/nifti.c' [npy]='volume/npy.c' [nrrd]='volume/nrrd*.c volume/payload_files.c'
  [obj]='mesh/obj.c' [ome-xml]='volume/tiff/ome.c volume/tiff/xml.c' [ome-zarr]='volume/zarr/*.c'
  [paraview]='transfer/paraview.c' [ply]='mesh/ply.c' [pictures]='image/*_read.c'
  [raw-name]='volume/raw.c' [stl]='mesh/stl.c' [tiff]='volume/tiff/*.c'
  [transform]='mesh/transform.c' [vp]='transfer/slicer_vp.c' [vp-json]='transfer/vp_json.c'
  [vti]='volume/vtk/xml.c volume/vtk/blocks.c' [vtk]='volume/vtk/legacy.c' [zarr]='volume/zarr/*.c'
  [scene]='../document/options.c ../document/scene_read.c'
  [label-table]='volume/label_table.c' [pvd]='volume/series/pvd.c' [mgh]='volume/mgh.c'
  [arrays]='volume/arrays/[cho]*.c' [xdmf]='volume/arrays/xdmf*.c' [npz]='volume/npy.c'
  [zarr-zip]='volume/zarr/*.c' [vtp]='volume/vtk/xml.c volume/vtk/legacy.c' [gifti]='mesh/gifti.c'
  [freesurfer]='mesh/freesurfer.c'
)

dictionary() {
  # shellcheck disable=SC2086
  (cd "$root/src/io" && cat ${sources[$1]}) | grep -v '^#include' | grep -o '"[^"]*"' |
    grep -oE '[A-Za-z0-9_.-]{2,40}' | sort -u | sed 's/.*/"&"/'
}

# keep COMMAND...: what it prints is a seed.
keep() {
  seed_count=$((seed_count + 1))
  "$@" >"$seeds/$seed_count"
}

# joined FILE...: one input for a target with several files; those that are missing stay empty.
joined() {
  local file
  for file; do
    [ ! -f "$file" ] || cat -- "$file"
    [ $# = 1 ] || printf '<next file>'
  done
}
seed() { keep joined "$@"; }

# each NAMES COMMAND...: runs COMMAND on every sample whose name matches the regular expression.
each() {
  local names=$1 file
  shift
  while IFS= read -r -d '' file; do
    "$@" "$file"
  done < <(find -H "$samples"/* -regextype egrep -type f -size -64k -iregex ".*/$names" -print0)
}

seed_name() { keep printf %s "${1##*/}"; }
seed_twice() { seed "$1" "$1"; }
seed_pieces() { seed "$1" "${1%/*}"/a_{0,1}.vti; }
seed_xdmf() { seed "$1" "${1%/*}/a.bin"; }
seed_ome_set() { seed "$1" "${1%/*}"/{a,b}.tif; }
seed_zarr_group() { seed "${1%/*}"/{.zattrs,0/.zarray,zarr.json,0/zarr.json}; }
seed_zarr_array() { seed "${1%/*}"/{.zarray,zarr.json,0.0.0.0.0,c/0/0/0/0/0}; }

seed_dicom() {
  [ "$(head -c 132 "$1" | tail -c 4 | tr -d '\0')" = DICM ] || return 0
  local others=("${1%/*}"/*)
  seed "$1"
  seed "$1" "${others[@]:0:2}"
}

seed_collection() {
  keep printf '<VTKFile type="Collection"><DataSet timestep="0" file="0.vti"/>%s' \
    '<DataSet timestep="1" file="1.vti"/></VTKFile><next file>'
  joined "$1" "$1" >>"$seeds/$seed_count"
}

seed_label_tables() {
  local table volume='NRRD0004\ntype: uint8\ndimension: 3\nsizes: 1 1 1\nencoding: raw\n\n1'
  for table in '1 a 2 3 4 5\n2 b' '1 2 3 4 1 1 1 "a"\n2 2 3 4 1 1 1 "b"' 'index\tname\n1\ta\t#00ff00\n2\tb'; do
    keep printf '%b<next file>%b' "$table" "$volume"
  done
}

# The fuzz target calls every detached file "data".
seed_detached() {
  seed "$1"
  keep sed -E 's/^(data ?file:|ElementDataFile =|ObjectFileName:|RawFile:).*/\1 data/I' "$1"
  printf '<next file>%120s' '' >>"$seeds/$seed_count"
}

gather_seeds() {
  seed_count=0
  case $1 in
  arrays) each '.*\.(h5|nc)' seed ;;
  clut | mgh | npy | npz | obj | ply | stl | vp | vtk) each ".*\.$1" seed ;;
  color-image) each '.*\.(png|jpg|bmp)' seed ;;
  dat) each '.*\.dat' seed_detached ;;
  dicom) each '(.*\.dcm|[^./]*[0-9])' seed_dicom ;;
  freesurfer) each '.*\.(pial|sphere)' seed ;;
  gifti) each '.*\.gii(\.gz)?' seed ;;
  gltf) each '.*\.(gltf|glb)' seed ;;
  kernel) each '.*\.txt' seed ;;
  label-table) seed_label_tables ;;
  metaimage) each '.*\.mh[ad]' seed_detached ;;
  mrc) each '.*\.(mrc|map)(\.gz)?' seed ;;
  nifti) each '.*\.nii(\.gz)?' seed ;;
  nrrd) each '.*\.(nrrd|nhdr)' seed_detached ;;
  ome-xml) each 'all\.companion\.ome' seed_ome_set ;;
  ome-zarr) each '(\.zattrs|zarr\.json)' seed_zarr_group ;;
  paraview) each '.*\.json' seed ;;
  pictures) each '.*\.(png|jpe?g|bmp)' seed_twice ;;
  pvd) each '.*\.vti' seed_collection ;;
  raw-name) each '.*\.raw(\.gz)?' seed_name ;;
  scene) for file in "$root"/tests/app/scenes/version-?.json; do seed "$file"; done ;;
  tiff) each '.*\.tiff?' seed ;;
  transform) each '.*\.(tfm|txt)' seed ;;
  vp-json) each '.*\.vp\.json' seed ;;
  vti) each '.*\.(p?vti|vtr)' seed_pieces ;;
  vtp) each '.*\.vt[kp]' seed ;;
  xdmf) each '.*\.xdmf' seed_xdmf ;;
  zarr-zip) each '.*\.zip' seed ;;
  zarr) each '(\.zarray|zarr\.json)' seed_zarr_array ;;
  esac
}
