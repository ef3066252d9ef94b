# glTF. assimp is not used for it, because it crashes on some valid files.
target_sources(opalray-io PRIVATE accessor.c document.c gltf.c nodes.c)
