#include "fixture.h"

#include <tiffio.h>

enum { TILE = 16 };

typedef struct stack {
    const char *mode, *description;
    const char *order; // of the pages, out of "zct"
    int width, height, channels, frames, samples, compression;
    bool tiled, apart;
    const char *name;
    int first, pages; // of the ramp; default all
} stack;

static void write_block(TIFF *tiff, const stack *s, const int at[3], int x0, int y0, int plane)
{
    int16_t pixels[4096];
    const int width = s->tiled ? TILE : s->width, samples = s->apart ? 1 : s->samples;
    const int rows = s->tiled ? TILE : y0 + 3 < s->height ? 3 : s->height - y0;
    for (int i = 0; i < width * rows * samples; i++)
        pixels[i] = ramp(x0 + i / samples % width, y0 + i / samples / width, at[0],
                         at[1] + plane + i % samples, at[2]);
    const tmsize_t size = 2L * width * rows * samples;
    if (s->tiled)
        TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, x0, y0, 0, plane), pixels, size);
    else
        TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, y0, plane), pixels, size);
}

static void write_page(TIFF *tiff, const stack *s, const int at[3])
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, s->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, s->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, s->samples);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 s->samples > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 s->apart ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, s->compression ? s->compression : COMPRESSION_NONE);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 2.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 4.0);
    TIFFSetField(tiff, s->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, s->tiled ? TILE : 3);
    if (s->tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    for (int plane = 0; plane < (s->apart ? s->samples : 1); plane++)
        for (int y = 0; y < s->height; y += s->tiled ? TILE : 3)
            for (int x = 0; x < s->width; x += s->tiled ? TILE : s->width)
                write_block(tiff, s, at, x, y, plane);
    require(TIFFWriteDirectory(tiff));
}

static int or_default(int value, int otherwise)
{
    return value ? value : otherwise;
}

static const char *save_stack(stack s)
{
    const char *path = scratch_path(s.name ? s.name : "stack.tif");
    s.width = or_default(s.width, NX);
    s.height = or_default(s.height, NY);
    s.samples = or_default(s.samples, 1);
    const int shape[] = {NZ, or_default(s.channels, 1), or_default(s.frames, 1)};
    TIFF *tiff = TIFFOpen(path, s.mode ? s.mode : "w");
    require(tiff);
    if (s.description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, s.description);
    for (int page = s.first; page < s.first + or_default(s.pages, shape[0] * shape[1] * shape[2]);
         page++) {
        int at[3] = {0}, rest = page;
        for (const char *letter = s.order ? s.order : "z"; *letter; letter++) {
            const int axis = *letter == 'z' ? 0 : *letter == 'c' ? 1 : 2;
            at[axis] = rest % shape[axis];
            rest /= shape[axis];
        }
        write_page(tiff, &s, at);
    }
    TIFFClose(tiff);
    return path;
}

static void strips_and_tiles_in_every_flavour(void **state)
{
    (void)state;
    const char *modes[] = {"wl", "wb", "w8"};
    const int codecs[] = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE};
    for (int i = 0; i < 18; i++) {
        const stack s = {modes[i % 3],
                         .width = 21,
                         .height = 19,
                         .tiled = i % 2,
                         .apart = i / 6 == 2,
                         .samples = i < 6 ? 1 : 3,
                         .compression = codecs[i / 2 % 3]};
        assert_ramp(open_volume(save_stack(s)), s.samples, 1);
    }
    // Pages of this size are shared among threads.
    assert_ramp(
        open_volume(save_stack((stack){.width = 100, .height = 90, .compression = codecs[1]})), 1,
        1);
    for (int i = 0; i < 3; i++) {
        const char *path = save_stack((stack){modes[i], .compression = codecs[i], .tiled = i == 2});
        assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
    }
}

static void imagej_hyperstacks(void **state)
{
    (void)state;
    stack s = {.description = "ImageJ=1.54f\nimages=12\nchannels=2\nslices=3\nframes=2\n"
                              "unit=\\u00B5m\nspacing=1.5\n",
               .order = "czt",
               .channels = 2,
               .frames = 2};
    const char *path = save_stack(s);
    assert_ramp(open_volume(path), 2, 2);
    assert_matrix(path, (double[]){5e-4, 0, 0, 0, 0, 2.5e-4, 0, 0, 0, 0, 1.5e-3, 0});
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
    s.frames = 1;
    assert_bad_volume(save_stack(s), "6 pages where its ImageJ description has 12");
}

static void tifffile_arrays_keep_their_axes(void **state)
{
    stack s = {.description = "{\"shape\": [2, 3, 1, 2, 4, 5], \"axes\": \"CZQTYX\"}",
               .order = "tzc",
               .channels = 2,
               .frames = 2};
    assert_ramp(open_volume(save_stack(s)), 2, 2);
    assert_int_equal(heard.count, 0);
    s.description = "{\"shape\": [2, 3, 2, 4, 5]}";
    s.order = "czt";
    assert_ramp(open_volume(save_stack(s)), 2, 2);
    assert_contains(heard.last, "3 slices, 2 channels and 2 frames");
    s = (stack){.description = "{\"shape\": [5, 3, 4, 5]}", .order = "zt", .frames = 5};
    opr_volume *volume = open_volume(save_stack(s));
    assert_int_equal(opr_volume_header(volume)->channels, NZ);
    opr_volume_destroy(&volume);

    assert_ramp(
        open_volume(save_stack((stack){.description = "{\"shape\": [3, 4, 5, 3]}", .samples = 3})),
        3, 1);
    assert_ramp(open_volume(save_stack((stack){.description = "{\"shape\": [4, 5]}"})), 1, 1);
    assert_int_equal(heard.count, 0);
    assert_ramp(open_volume(save_stack((stack){.description = "{\"shape\": [2, 4, 5]}"})), 1, 1);
    assert_contains(heard.last, "each is a slice");
}

static void check_behind_one_directory(const char *description, const char *order)
{
    enum { TAGS = 7, TEXT = 8 + 2 + 12 * TAGS + 4 };
    const uint32_t length = strlen(description) + 1;
    const uint32_t tags[TAGS][4] = {
        {TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, NX},
        {TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, NY},
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 1, 16 << 16},
        {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, PHOTOMETRIC_MINISBLACK << 16},
        {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, length, TEXT},
        {TIFFTAG_STRIPOFFSETS, TIFF_LONG, 1, TEXT + length},
        {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, 1, 2 * NX * NY},
    };
    blob file = {0};
    add_integer(add_bytes(&file, "MM\0*\0\0\0\x08", 8), TAGS, 2, true);
    for (int i = 0; i < 4 * TAGS; i++)
        add_integer(&file, tags[i / 4][i % 4], i % 4 < 2 ? 2 : 4, true);
    add_bytes(add_integer(&file, 0, 4, true), description, length);
    const char *path = save("large.tif", add_ramp(&file, order, 2, 1, true));
    assert_ramp(open_volume(path), 2, 1);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static void stacks_behind_one_directory(void **state)
{
    check_behind_one_directory("ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\n", "xycz");
    check_behind_one_directory("{\"shape\": [2, 3, 4, 5], \"truncated\": true}", "xyzc");
}

static const char *save_ome(const char *stated, const char *stored, const char *data)
{
    blob xml = {0};
    add_text(&xml,
             "<?xml version='1.0'?><OME UUID='urn:a'><Image><Pixels DimensionOrder='XY%s' "
             "SizeZ='3' SizeC='2' SizeT='2' PhysicalSizeX='0.5' PhysicalSizeZ='2' "
             "PhysicalSizeZUnit='nm'>%s</Pixels></Image></OME>",
             stated, data);
    return save_stack(
        (stack){.description = xml.bytes, .order = stored, .channels = 2, .frames = 2});
}

static void ome_dimension_orders(void **state)
{
    (void)state;
    const char *orders[][2] = {{"ZCT", "zct"}, {"ZTC", "ztc"}, {"CZT", "czt"},
                               {"CTZ", "ctz"}, {"TZC", "tzc"}, {"TCZ", "tcz"}};
    for (size_t i = 0; i < COUNT(orders); i++)
        assert_ramp(open_volume(save_ome(orders[i][0], orders[i][1], "<TiffData/>")), 2, 2);

    const char *path = save_ome("ZCT", "ztc",
                                "<TiffData PlaneCount='3'><UUID>urn:a</UUID></TiffData>"
                                "<TiffData IFD='3' FirstT='1' PlaneCount='3'/>"
                                "<TiffData IFD='6' FirstC='1' PlaneCount='3'/>"
                                "<TiffData IFD='9' FirstC='1' FirstT='1' PlaneCount='3'/>");
    assert_ramp(open_volume(path), 2, 2);
    assert_matrix(path, (double[]){5e-4, 0, 0, 0, 0, 5e-4, 0, 0, 0, 0, 2e-6, 0});
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static void ome_channels_bring_their_colours(void **state)
{
    opr_volume *volume = open_volume(
        save_ome("ZCT", "zct", "<Channel Color='-16764673'/><Channel Color='red'/><TiffData/>"));
    const opr_volume_params *header = opr_volume_header(volume);
    assert_false(header->is_rgb);
    assert_memory_equal(header->channel_colors, ((float[]){1, 0, 48 / 255.0F, 0, 0, 0}),
                        sizeof(float[6]));
    opr_volume_destroy(&volume);
}

static void what_cannot_be_read_whole_is_refused(void **state)
{
    (void)state;
    assert_bad_volume(save_ome("ZCT", "zct", "<TiffData PlaneCount='11'/>"), "every plane");
    assert_refused(save_ome("ZCT", "zct", "<TiffData><UUID FileName='b'>urn:b</UUID></TiffData>"),
                   OPR_FILE_VOLUME, OPR_ERR_IO, "b: cannot open");
    assert_refused(save_ome("ZCT", "zct", "<TiffData><UUID>urn:b</UUID></TiffData>"),
                   OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED, "does not name");
    assert_bad_volume(
        save_ome("ZCT", "zct", "<TiffData><UUID FileName='../b'>urn:b</UUID></TiffData>"),
        "outside");
    save_stack((stack){0});
    assert_bad_volume(save_stack((stack){"a", .width = 6}), "5x4x1 uint16 and of 6x4x1");
}

static bool report_until(void *user, double fraction)
{
    assert_true(fraction >= 0 && fraction <= 1);
    return !*(bool *)user;
}

static void a_folder_of_slices(void **state)
{
    (void)state;
    const char *folder = make_folder("sl\xC3\xAF ces");
    const char *names[] = {"sl\xC3\xAF ces/s9.tif", "sl\xC3\xAF ces/S10.TIF",
                           "sl\xC3\xAF ces/s11.tif"};
    for (int z = 0; z < NZ; z++)
        save_stack((stack){.description = "ImageJ=1.54f\nunit=cm\nspacing=3\n",
                           .samples = 3,
                           .tiled = z == 1,
                           .name = names[z],
                           .first = z,
                           .pages = 1});
    save_stack((stack){.name = "sl\xC3\xAF ces/overview.tif"});
    assert_ramp(open_volume(folder), 3, 1);
    assert_contains(heard.last, "ignoring overview.tif");
    assert_matrix(folder, (double[]){5, 0, 0, 0, 0, 2.5, 0, 0, 0, 0, 30, 0});
    assert_survives_damage(folder, scratch_path(names[2]), OPR_FILE_VOLUME, 0);

    bool cancel = false;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(folder, opr_open_params(.progress = {report_until, &cancel}), &volume,
                              &err));
    save_stack((stack){.width = 6, .samples = 3, .name = names[1], .pages = 1});
    assert_fails(opr_volume_load(volume, 0, 0, &err), OPR_ERR_FORMAT, "S10.TIF: is");
    assert_bad_volume(folder, "S10.TIF: has pages of 5x4x3 uint16 and of 6x4x3");
    save_stack((stack){.samples = 3, .name = names[1], .pages = 1});
    cancel = true;
    assert_fails(opr_volume_load(volume, 1, 0, &err), OPR_ERR_CANCELLED, "cancelled");
    opr_volume_destroy(&volume);
    save_stack((stack){.samples = 3, .name = names[1]});
    assert_bad_volume(folder, "S10.TIF, which is a stack");
}

static void ome_sets_open_from_any_member(void **state)
{
    (void)state;
    const char *folder = make_folder("set");
    const char *xml =
        "<OME UUID='urn:a'><Image><Pixels DimensionOrder='XYZCT' SizeZ='3' SizeC='2'>"
        "<TiffData FirstC='1' PlaneCount='3'><UUID FileName='a.tif'>urn:a</UUID></TiffData>"
        "<TiffData PlaneCount='3'><UUID "
        "FileName='b.tif'>urn:b</UUID></TiffData></Pixels></Image></OME>";
    const char *a = save_stack((stack){.description = xml,
                                       .order = "zc",
                                       .channels = 2,
                                       .name = "set/a.tif",
                                       .first = 3,
                                       .pages = 3});
    const char *b = save_stack((stack){
        .description = "<OME><BinaryOnly MetadataFile='a.tif'/></OME>", .name = "set/b.tif"});
    assert_ramp(open_volume(a), 2, 1);
    assert_ramp(open_volume(b), 2, 1);
    assert_ramp(open_volume(folder), 2, 1);
    assert_survives_damage(a, b, OPR_FILE_VOLUME, 0);

    scratch_text("set/all.companion.ome", xml);
    stack s = {.description = "<OME><BinaryOnly MetadataFile='all.companion.ome'/></OME>",
               .name = "set/b.tif"};
    assert_ramp(open_volume(save_stack(s)), 2, 1);
    s.pages = 2;
    save_stack(s);
    assert_bad_volume(a, "5 pages");
    s.pages = 3;
    assert_ramp(open_volume(save_stack(s)), 2, 1);
}

static void ome_images_are_series(void **state)
{
    (void)state;
    const char *path = save_stack((stack){
        .order = "zc",
        .channels = 2,
        .description =
            "<OME><Image><Pixels DimensionOrder='XYZCT'><TiffData IFD='5'/></Pixels></Image>"
            "<Image><Pixels DimensionOrder='XYZCT' SizeZ='3'><TiffData "
            "PlaneCount='3'/></Pixels></Image></OME>"});
    assert_ramp(open_volume(path), 1, 1);
    assert_contains(heard.last, "reading the largest, 1");
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(path, opr_open_params(.series = "2"), &volume, &err),
                 OPR_ERR_ARGUMENT, "0 to 1");
    assert_ok(opr_volume_open(path, opr_open_params(.series = "0"), &volume, &err));
    int16_t voxel = 0;
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {1, 1, 1}}, &voxel, &err));
    assert_int_equal(voxel, ramp(0, 0, 2, 1, 0));
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_and_tiles_in_every_flavour),
        cmocka_unit_test(imagej_hyperstacks),
        cmocka_unit_test(tifffile_arrays_keep_their_axes),
        cmocka_unit_test(stacks_behind_one_directory),
        cmocka_unit_test(ome_dimension_orders),
        cmocka_unit_test(ome_channels_bring_their_colours),
        cmocka_unit_test(what_cannot_be_read_whole_is_refused),
        cmocka_unit_test(a_folder_of_slices),
        cmocka_unit_test(ome_sets_open_from_any_member),
        cmocka_unit_test(ome_images_are_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
