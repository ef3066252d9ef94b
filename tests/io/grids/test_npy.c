#include "io/sample.h"

#include <math.h>

static blob *add_header(blob *to, int version, const char *type, bool fortran, const char *shape)
{
    blob text = {0};
    add_text(&text, "{'descr': %s, 'fortran_order': %s, 'shape': (%s), }  \n", type,
             fortran ? "True" : "False", shape);
    add_integer(add_text(to, "\x93NUMPY"), version, 2, false);
    return add_bytes(add_integer(to, text.size, version == 1 ? 2 : 4, false), text.bytes,
                     text.size);
}

static void random_arrays_survive_and_cuts_do_not(void **state)
{
    static const char *const types[] = {"",   "u1", "i2", "u2", "f4", "i1",
                                        "i4", "u4", "i8", "u8", "f8"};
    static const char *const layouts[] = {"yx", "zyx", "tzyx", "zyxc", "tczyx", "tzyxc"};
    uint64_t seed = 1;
    for (int i = 0; i < 72; i++) {
        sample volume = random_sample(&seed);
        const char *axes = layouts[i % 6];
        const size_t count = strlen(axes);
        const bool fortran = i / 6 % 2, big = pick(&seed, 2);
        volume.shape[0] = count > 3 && axes[count - 1] == 'x' ? 5 : volume.shape[0];
        volume.shape[2] = count > 2 ? volume.shape[2] : 1;
        volume.shape[3] = strchr(axes, 'c') ? 3 : 1;
        volume.shape[4] = strchr(axes, 't') ? 2 : 1;
        char order[6] = "", type[8];
        blob shape = {0}, file = {0};
        for (size_t k = 0; k < count; k++) {
            order[fortran ? k : count - 1 - k] = axes[k];
            add_text(&shape, "%s%d", k ? ", " : "",
                     volume.shape[strcspn("xyzct", (char[]){axes[k], 0})]);
        }
        snprintf(type, sizeof type, "'%c%s'", big ? '>' : '<', types[volume.type]);
        add_header(&file, 1 + pick(&seed, 3), type, fortran, shape.bytes);
        const char *path = save(i % 2 ? "É A.NPY" : "bare", add_sample(&file, &volume, order, big));
        assert_sample(path, &volume);
        assert_cuts_refused(path, 0, &seed);
    }
}

static void booleans_and_half_floats(void **state)
{
    blob flags = {0}, halves = {0};
    add_bytes(add_header(&flags, 1, "'|b1'", false, "1L, 3L"), "\1\0\1", 3);
    assert_voxels(save("a.npy", &flags), NULL, "\1\0\1", 3);
    add_bytes(add_header(&halves, 1, "\">f2\"", true, "2, 2"), "\x3C\0\xC1\0\0\1\x7C\0", 8);
    const char *path = save("a.npy", &halves);
    assert_voxels(path, NULL, (float[]){1, 0x1p-24F, -2.5F, INFINITY}, 16);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static const char *described(int version, const char *type, const char *shape)
{
    return save("a.npy", add_header(&(blob){0}, version, type, false, shape));
}

static void other_arrays_are_refused_by_name(void **state)
{
    assert_unsupported(described(1, "'<c8'", "2, 2"), "complex");
    assert_unsupported(described(1, "'|O'", "2, 2"), "Python objects");
    assert_unsupported(described(1, "'<U2'", "2, 2"), "'U2'");
    assert_unsupported(described(1, "[('a', '<f4')]", "2, 2"), "structured");
    assert_unsupported(described(1, "'<f4'", "2,"), "1-dimensional");
    assert_unsupported(described(1, "'<f4'", "1, 1, 1, 1, 1, 1"), "6-dimensional");
    assert_unsupported(described(4, "'<f4'", "2, 2"), "version 4");
    assert_bad_volume(described(1, "'<f4'", "99999, 99999, 99999"), "are needed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_arrays_survive_and_cuts_do_not),
        cmocka_unit_test(booleans_and_half_floats),
        cmocka_unit_test(other_arrays_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
