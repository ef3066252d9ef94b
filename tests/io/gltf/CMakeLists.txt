opalray_test(gltf io-fixture)
opalray_test(mesh_transform io-fixture)
