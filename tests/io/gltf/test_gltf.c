#include "io/fixture.h"

#include <sys/stat.h>

// Single quotes stand for double ones in the JSON here.
#define ASSET "{'asset':{'version':'2.0'},"
#define SCENE "'scenes':[{'nodes':[0]}],"
#define NODE SCENE "'nodes':[{'mesh':0}],"
#define MESH(more) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" more "}]}],"
#define CORNERS "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3"
#define VIEW "'bufferViews':[{'buffer':0,'byteLength':36}],"
#define BUFFER(uri) "'buffers':[{'byteLength':36,'uri':'" uri "'}]}"
#define ACCESS "'accessors':[" CORNERS "}]," VIEW
// The corners 0 0 0, 1 0 0 and 0 1 0.
#define INLINE BUFFER("data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA")

static blob *quote(blob *json)
{
    for (size_t i = 0; i < json->size; i++)
        if (json->bytes[i] == '\'')
            json->bytes[i] = '"';
    return json;
}

static const char *save_json(const char *name, const char *text)
{
    blob json = {0};
    return save(name, quote(add_text(&json, "%s", text)));
}

static const char *save_glb(const char *name, blob *json, blob *data)
{
    blob file = {0};
    add_bytes(quote(json), "   ", -json->size % 4);
    add_bytes(data, "\0\0\0", -data->size % 4);
    add_integer(add_text(&file, "glTF"), 2, 4, false);
    add_integer(&file, 28 + json->size + data->size, 4, false);
    add_bytes(add_integer(&file, json->size, 4, false), "JSON", 4);
    add_bytes(&file, json->bytes, json->size);
    add_bytes(add_integer(&file, data->size, 4, false), "BIN", 4);
    return save(name, add_bytes(&file, data->bytes, data->size));
}

// In the file's own coordinates.
static opr_mesh *load(const char *path)
{
    opr_mesh *mesh = NULL;
    heard = (notes){0};
    assert_ok(opr_mesh_load(
        path, opr_mesh_params(.log = {collect_note, &heard}, .space = OPR_SPACE_LPS, .unit_mm = 1),
        &mesh, &err));
    require(mesh);
    return mesh;
}

static const float *corner(const opr_mesh *mesh, size_t index)
{
    return mesh->positions + 3 * mesh->indices[index];
}

// Positive for a triangle that faces +z.
static double turn(const opr_mesh *mesh, size_t triangle)
{
    const float *a = corner(mesh, 3 * triangle), *b = corner(mesh, 3 * triangle + 1);
    const float *c = corner(mesh, 3 * triangle + 2);
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void random_models_come_back(void **state)
{
    uint64_t seed = 7;
    for (int round = 0; round < 30; round++) {
        const int vertices = 3 + 30 * random_unit(&seed), gap = 4 * (round % 2);
        const int corners = 3 * (1 + (int)(12 * random_unit(&seed))), width = 1 << round % 3;
        float points[33][3] = {0};
        int indices[36] = {0};
        blob json = {0}, data = {0};
        for (int i = 0; i < 3 * vertices; i++) {
            points[i / 3][i % 3] = 20 * random_unit(&seed) - 10;
            add_bytes(add_float(&data, points[i / 3][i % 3], false), "gap!", i % 3 == 2 ? gap : 0);
        }
        const size_t split = data.size;
        for (int i = 0; i < corners; i++) {
            indices[i] = vertices * random_unit(&seed);
            add_integer(&data, indices[i], width, false);
        }
        add_text(&json,
                 ASSET SCENE "'nodes':[{'children':[1],'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,5,6,7,1]},"
                             "{'mesh':0,'scale':[2,3,4],'rotation':[0,0,0.70710678,0.70710678],"
                             "'translation':[0,0,%d]}]," MESH(",'indices':1"),
                 round);
        add_text(&json,
                 "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':%d},"
                 "{'bufferView':1,'componentType':%d,'type':'SCALAR','count':%d}],'bufferViews':["
                 "{'buffer':0,'byteLength':%zu,'byteStride':%d},{'buffer':0,'byteOffset':%zu,"
                 "'byteLength':%d}],'buffers':[{'byteLength':%zu}]}",
                 vertices, 5121 + 2 * (round % 3), corners, split, 12 + gap, split, corners * width,
                 data.size);
        const char *path = save_glb(round % 2 ? "A é.GLB" : "nameless", &json, &data);
        opr_mesh *mesh = load(path);
        assert_int_equal(3 * mesh->triangle_count, corners);
        assert_null(mesh->colors);
        for (int i = 0; i < corners; i++) {
            const float *from = points[indices[i]];
            assert_near(corner(mesh, i)[0], 5 - 3 * from[1], 1e-4);
            assert_near(corner(mesh, i)[1], 6 + 2 * from[0], 1e-4);
            assert_near(corner(mesh, i)[2], 7 + round + 4 * from[2], 1e-4);
        }
        opr_mesh_destroy(&mesh);
        if (round < 3)
            assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    }
}

static void buffers_lie_inside_or_beside(void **state)
{
    const char *path = save_json("B.GLTF", "\xEF\xBB\xBF" ASSET "\r\n" NODE MESH("") ACCESS INLINE);
    assert_survives_damage(path, path, OPR_FILE_MESH, 0);
    blob data = {0};
    for (int i = 0; i < 9; i++)
        add_float(&data, i == 3 || i == 7, false);
    path = save_json("beside.gltf", ASSET MESH("") ACCESS BUFFER("./a%20%C3%A9.bin"));
    assert_survives_damage(path, save("a é.bin", &data), OPR_FILE_MESH, 0);

    require(mkfifo(scratch_path("pipe"), 0600) == 0);
    assert_refused(save_json("c.gltf", ASSET MESH("") ACCESS BUFFER("pipe")), OPR_FILE_MESH,
                   OPR_ERR_IO, "not a regular file");
    assert_refused(save_json("c.gltf", ASSET MESH("") ACCESS BUFFER("gone.bin")), OPR_FILE_MESH,
                   OPR_ERR_IO, "gone.bin");
    make_folder("inner");
    const char *elsewhere[] = {"../a é.bin", "%2e%2e/a é.bin", scratch_path("a é.bin")};
    for (size_t i = 0; i < COUNT(elsewhere); i++) {
        blob json = {0};
        add_text(&json, ASSET MESH("") ACCESS BUFFER("%s"), elsewhere[i]);
        assert_refused(save("inner/d.gltf", quote(&json)), OPR_FILE_MESH, OPR_ERR_UNSUPPORTED,
                       "not beside");
    }
}

// A unit square in quantized positions, whose last corner is put right by a sparse accessor.
static opr_mesh *load_square(int mode, const char *node, const char *attribute)
{
    blob json = {0}, data = {0};
    const char *order = mode == 6 ? "\0\1\3\2" : "\0\1\2\3";
    add_bytes(add_bytes(&data, "\0\0\0\x7f\0\0\0\x7f\0\1\1\1\x7f\x7f\0\3", 16), order, 4);
    add_text(&json,
             ASSET SCENE
             "'extensionsRequired':['KHR_mesh_quantization'],'nodes':[{'mesh':0%s}],"
             "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,0.214,0,1]}}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0%s},'indices':1,'material':0,"
             "'mode':%d},{'attributes':{'POSITION':0},'mode':1}]}],'accessors':[{'bufferView':0,"
             "'componentType':5120,'normalized':true,'type':'VEC3','count':4,'sparse':{'count':1,"
             "'indices':{'bufferView':0,'byteOffset':15,'componentType':5121},'values':{"
             "'bufferView':0,'byteOffset':12}}},{'bufferView':0,'byteOffset':16,'componentType':"
             "5121,'type':'SCALAR','count':4}],'bufferViews':[{'buffer':0,'byteLength':20}],"
             "'buffers':[{'byteLength':20}]}",
             node, attribute, mode);
    return load(save_glb("square.glb", &json, &data));
}

static void strips_fans_points_and_colours(void **state)
{
    for (int i = 0; i < 4; i++) {
        opr_mesh *mesh = load_square(5 + i % 2, i / 2 ? ",'scale':[-1,1,1]" : "", "");
        assert_int_equal(mesh->triangle_count, 2);
        assert_near(turn(mesh, 0), 1, 0);
        assert_near(turn(mesh, 1), 1, 0);
        for (int c = 0; c < 12; c++)
            assert_near(mesh->colors[c], 1 - 0.5 * (c % 3), 1e-3);
        assert_contains(heard.last, "lines");
        opr_mesh_destroy(&mesh);
    }
    opr_mesh *cloud = load_square(0, "", ",'COLOR_0':0");
    assert_int_equal(cloud->vertex_count, 4);
    assert_null(cloud->indices);
    for (int c = 0; c < 12; c++)
        assert_near(cloud->colors[c], cloud->positions[c] * (1 - 0.5 * (c % 3)), 1e-3);
    opr_mesh_destroy(&cloud);
    assert_survives_damage(scratch_path("square.glb"), scratch_path("square.glb"), OPR_FILE_MESH,
                           0);
}

static void a_deep_tree_needs_no_stack(void **state)
{
    enum { DEPTH = 30000 };
    blob head = {0}, tail = {0};
    quote(add_text(&head, ASSET SCENE "'nodes':["));
    quote(add_text(&tail, "{'mesh':0}]," MESH("") ACCESS INLINE));
    FILE *file = fopen(save("deep.gltf", &head), "a");
    require(file);
    for (int i = 1; i <= DEPTH; i++)
        fprintf(file, "{\"children\":[%d],\"translation\":[0,0,1]},", i);
    fwrite(tail.bytes, 1, tail.size, file);
    fclose(file);
    opr_mesh *mesh = load(scratch_path("deep.gltf"));
    assert_near(mesh->low_mm[2], DEPTH, 0);
    opr_mesh_destroy(&mesh);
}

static void bad_models_name_their_fault(void **state)
{
    const char *damaged[][2] = {
        {ASSET, "JSON"},
        {ASSET SCENE "'nodes':[{'children':[0]}]}", "own ancestor"},
        {ASSET SCENE "'nodes':[{'mesh':1}]}", "\"meshes\" lack"},
        {ASSET SCENE "'nodes':[{'matrix':[1]}]}", "\"matrix\""},
        {ASSET NODE MESH(",'mode':3") ACCESS INLINE, "no triangles"},
        {ASSET NODE MESH(",'mode':7") ACCESS INLINE, "\"mode\""},
        {ASSET NODE MESH("") "'accessors':[" CORNERS "000}]," VIEW INLINE, "past its buffer view"},
        {ASSET NODE MESH("") "'accessors':[" CORNERS "}],'bufferViews':[{'buffer':0,"
                             "'byteLength':40}]," INLINE,
         "past its buffer;"},
        {ASSET NODE MESH(
             ",'indices':1") "'accessors':[" CORNERS "},{'bufferView':0,'byteOffset':"
                             "13,'componentType':5121,'type':'SCALAR','count':3}]," VIEW INLINE,
         "vertex 128"},
        {ASSET NODE MESH("") ACCESS BUFFER("data:;base64,AAAA"), "cut short"},
    };
    for (size_t i = 0; i < COUNT(damaged); i++)
        assert_refused(save_json("bad.gltf", damaged[i][0]), OPR_FILE_MESH, OPR_ERR_FORMAT,
                       damaged[i][1]);
    const char *unsupported[][2] = {
        {"{'asset':{'version':'1.0'}}", "glTF 2.0"},
        {ASSET "'extensionsRequired':['KHR_draco_mesh_compression']}", "draco"},
        {ASSET SCENE "'nodes':[{'extensions':{'EXT_mesh_gpu_instancing':{}}}]}", "instancing"},
        {ASSET NODE MESH("") "'accessors':[" CORNERS "000000000}]," VIEW INLINE, "limit"},
    };
    for (size_t i = 0; i < COUNT(unsupported); i++)
        assert_refused(save_json("bad.gltf", unsupported[i][0]), OPR_FILE_MESH, OPR_ERR_UNSUPPORTED,
                       unsupported[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_models_come_back),
        cmocka_unit_test(buffers_lie_inside_or_beside),
        cmocka_unit_test(strips_fans_points_and_colours),
        cmocka_unit_test(a_deep_tree_needs_no_stack),
        cmocka_unit_test(bad_models_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
