#include "fixture.h"

#include <math.h>
#include <nifti2_io.h>

static nifti_1_header ramp_header(void)
{
    return (nifti_1_header){.sizeof_hdr = 348,
                            .dim = {3, NX, NY, NZ},
                            .datatype = DT_INT16,
                            .bitpix = 16,
                            .pixdim = {1, 2, 3, 4},
                            .vox_offset = 352,
                            .magic = "n+1"};
}

static blob *add_header(blob *to, const void *header, size_t size)
{
    return add_integer(add_bytes(to, header, size), 0, 4, false);
}

static const char *save_nifti(const char *name, nifti_1_header header, packing how)
{
    blob file = {0}, packed = {0};
    add_ramp(add_header(&file, &header, sizeof header), "xyz", 1, 1, false);
    return save(name, add_packed(&packed, &file, how));
}

static void single_files_plain_and_compressed(void **state)
{
    (void)state;
    for (packing how = PLAIN; how <= GZIP; how++) {
        const char *path = save_nifti(how ? "A.NII.GZ" : "a.nii", ramp_header(), how);
        assert_ramp(open_volume(path), 1, 1);
        assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
        assert_ramp(open_volume(save_nifti("misnamed.stl", ramp_header(), how)), 1, 1);
    }
}

static void both_versions_in_big_endian(void **state)
{
    (void)state;
    nifti_1_header one = ramp_header();
    nifti_2_header two = {.sizeof_hdr = 540,
                          .magic = "n+2\0\r\n\032\n",
                          .dim = {5, NX, NY, NZ, 2, 3},
                          .datatype = DT_INT16,
                          .vox_offset = 544};
    nifti_swap_as_nifti1(&one);
    nifti_swap_as_nifti2(&two);
    blob first = {0}, second = {0};
    add_ramp(add_header(&first, &one, sizeof one), "xyz", 1, 1, true);
    add_ramp(add_header(&second, &two, sizeof two), "xyztc", 3, 2, true);
    assert_ramp(open_volume(save("one.nii", &first)), 1, 1);
    const char *path = save("two.nii", &second);
    assert_ramp(open_volume(path), 3, 2);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static void pairs_open_from_either_half(void **state)
{
    (void)state;
    nifti_1_header header = ramp_header();
    memcpy(header.magic, "ni1", 4);
    header.vox_offset = 4;
    blob plain = {0}, voxels = {0}, packed = {0}, packed_voxels = {0};
    add_bytes(&plain, &header, sizeof header);
    add_ramp(add_text(&voxels, "junk"), "xyz", 1, 1, false);
    assert_refused(save("pair.hdr", &plain), OPR_FILE_VOLUME, OPR_ERR_IO, ".img");
    const char *paths[] = {scratch_path("pair.hdr"), save("pair.img", &voxels),
                           save("GZ.HDR.GZ", add_packed(&packed, &plain, GZIP)),
                           save("GZ.IMG.GZ", add_packed(&packed_voxels, &voxels, GZIP))};
    for (size_t i = 0; i < COUNT(paths); i++) {
        assert_ramp(open_volume(paths[i]), 1, 1);
        assert_survives_damage(paths[i], paths[i ^ 1], OPR_FILE_VOLUME, 0);
    }
    memset(header.magic, 0, 4);
    assert_refused(scratch_file("pair.hdr", &header, sizeof header), OPR_FILE_VOLUME,
                   OPR_ERR_UNSUPPORTED, "Analyze");
}

static opr_statistics statistics_of(const char *path, int channel)
{
    opr_volume *volume = open_volume(path);
    opr_statistics result = {.struct_size = sizeof result};
    assert_ok(opr_volume_statistics(volume, channel, 0, &result, &err));
    opr_volume_destroy(&volume);
    return result;
}

static void an_unset_slope_means_unscaled(void **state)
{
    (void)state;
    nifti_1_header header = ramp_header();
    header.scl_inter = -1024;
    const float slopes[] = {0, NAN, 2};
    for (size_t i = 0; i < COUNT(slopes); i++) {
        header.scl_slope = slopes[i];
        blob file = {0};
        add_header(&file, &header, sizeof header);
        while (file.size < 352 + RAMP_BYTES)
            add_integer(&file, 600, 2, false);
        assert_near(statistics_of(save("slope.nii", &file), 0).mean, i < 2 ? 600 : 176, 0);
    }
    header = ramp_header();
    header.vox_offset = 0;
    assert_ramp(open_volume(save_nifti("offset.nii", header, PLAIN)), 1, 1);
}

static void sform_then_qform_then_pixdim(void **state)
{
    (void)state;
    nifti_1_header header = ramp_header();
    header.srow_x[1] = header.srow_y[0] = header.srow_z[2] = header.srow_x[3] = 7;
    header.quatern_d = 1;
    header.qoffset_x = 9;
    header.pixdim[0] = -1;
    assert_matrix(save_nifti("a.nii", header, PLAIN),
                  (double[]){2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0});
    header.qform_code = 1;
    const double qform[] = {2, 0, 0, -9, 0, 3, 0, 0, 0, 0, -4, 0};
    assert_matrix(save_nifti("a.nii", header, PLAIN), qform);
    header.sform_code = 2;
    header.xyzt_units = NIFTI_UNITS_METER | NIFTI_UNITS_SEC;
    assert_matrix(save_nifti("a.nii", header, PLAIN),
                  (double[]){0, -7000, 0, -7000, -7000, 0, 0, 0, 0, 0, 7000, 0});
    header.xyzt_units = 0;
    header.srow_z[2] = 0;
    assert_matrix(save_nifti("a.nii", header, PLAIN), qform);
    assert_contains(heard.last, "sform");
}

static void nan_survives_and_colours_are_channels(void **state)
{
    (void)state;
    nifti_1_header header = ramp_header();
    memcpy(header.dim, (short[]){1, 2}, 2 * sizeof(short));
    header.datatype = DT_FLOAT32;
    blob floats = {0}, colors = {0};
    add_float(add_float(add_header(&floats, &header, sizeof header), NAN, false), 5, false);
    assert_int_equal(statistics_of(save("nan.nii", &floats), 0).finite_count, 1);

    header.datatype = DT_RGB24;
    add_text(add_header(&colors, &header, sizeof header), "\x01\x02\x03\x11\x12\x13");
    assert_near(statistics_of(save("rgb.nii", &colors), 2).mean, 11, 0);

    header.datatype = DT_COMPLEX64;
    assert_refused(save_nifti("a.nii", header, PLAIN), OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED,
                   "COMPLEX64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_files_plain_and_compressed),
        cmocka_unit_test(both_versions_in_big_endian),
        cmocka_unit_test(pairs_open_from_either_half),
        cmocka_unit_test(an_unset_slope_means_unscaled),
        cmocka_unit_test(sform_then_qform_then_pixdim),
        cmocka_unit_test(nan_survives_and_colours_are_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
