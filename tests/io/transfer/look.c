#include "look.h"

#include "core/transfer.h"

static opr_transfer *current;

opr_status try_load(const char *path, int channel)
{
    static const int16_t voxels[] = {10,   210, 20, 30, 40, 50, 60, 70, 80, 90, 99, 99,
                                     -100, 100, 0,  0,  0,  0,  0,  0,  0,  0,  0,  0};
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(opr_volume_params(.size = {3, 2, 2}, .type = OPR_I16, .channels = 2,
                                                  .spacing_mm = {1, 2, 6}, .voxels = voxels),
                                &volume, &err));
    opr_transfer_destroy(&current);
    const opr_status status = opr_transfer_load(path, volume, channel, &current, &err);
    opr_volume_destroy(&volume);
    if (status != OPR_OK) {
        assert_contains(err.message, path);
        assert_contains(err.message, "; ");
    }
    return status;
}

const opr_transfer_params *load(const char *path, int channel)
{
    assert_ok(try_load(path, channel));
    return opr_transfer_describe(current);
}

double opacity_at(double value)
{
    const opr_transfer_params *p = opr_transfer_describe(current);
    return opr_opacity_at(p, value);
}

void color_at(double value, double rgb[3])
{
    const opr_transfer_params *p = opr_transfer_describe(current);
    opr_color_at(p, value, rgb);
}

void assert_needs_volume(const char *path)
{
    assert_refused(path, OPR_FILE_TRANSFER, OPR_ERR_ARGUMENT, "fitted to a volume");
}

void assert_damage_is_handled(const char *path, size_t spare, uint64_t *seed)
{
    size_t size = 0;
    char *bytes = read_whole_file(path, &size);
    const char *name = strrchr(path, '/') + 1;
    for (int i = 0; i < 10; i++) {
        const size_t length = (size_t)(random_unit(seed) * (double)(size - spare));
        assert_fails(try_load(scratch_file(name, bytes, length), 0), OPR_ERR_FORMAT, "");

        char *byte = bytes + (size_t)(random_unit(seed) * (double)size);
        const char original = *byte;
        *byte = (char)(original ^ 1 << (int)(8 * random_unit(seed)));
        const opr_status status = try_load(scratch_file(name, bytes, size), 0);
        assert_true(status == OPR_OK || status == OPR_ERR_FORMAT || status == OPR_ERR_UNSUPPORTED);
        *byte = original;
    }
    free(bytes);
}
