// Playing a series reads its file about once, whatever the order of its axes.
#include "io/fixture.h"

#include <tiffio.h>
#include <zlib.h>

enum { SIDE = 16, CHANNELS = 2, FRAMES = 200, FRAME_BYTES = SIDE * SIDE * SIDE };

// Of all that this process has asked the system for.
static double bytes_read(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    if (!file)
        skip();
    require(fgets(line, sizeof line, file));
    fclose(file);
    return strtod(line + strlen("rchar:"), NULL);
}

// The voxels are noise, so that the file is as large as they are.
static const char *write_series(const char *fields)
{
    gzFile file = gzopen(scratch_path("data.gz"), "wb1");
    uint64_t seed = 1;
    for (int i = 0; i < FRAME_BYTES * CHANNELS * FRAMES; i++)
        gzputc(file, (int)(256 * random_unit(&seed)));
    assert_int_equal(gzclose(file), Z_OK);
    blob header = {0};
    return save("a.nhdr", add_text(&header,
                                   "NRRD0004\ntype: uint8\ndimension: 5\nencoding: gzip\n%s\n"
                                   "data file: data.gz\n",
                                   fields));
}

static void assert_plays_in_one_pass(const char *path)
{
    opr_volume *volume = open_volume(path);
    const double before = bytes_read();
    for (int frame = 0; frame < FRAMES; frame++)
        for (int channel = 0; channel < CHANNELS; channel++)
            assert_ok(opr_volume_load(volume, channel, frame, &err));
    assert_in_range((bytes_read() - before) / (FRAME_BYTES * CHANNELS * FRAMES), 0, 4);
    opr_volume_destroy(&volume);
}

static void playing_reads_a_file_a_few_times_at_most(void **state)
{
    static const char *const orders[] = {
        "sizes: 16 16 16 200 2\nkinds: domain domain domain time list",
        "sizes: 16 16 16 2 200\nkinds: domain domain domain list time",
        "sizes: 2 16 16 16 200\nkinds: list domain domain domain time",
        "sizes: 200 16 16 16 2\nkinds: time domain domain domain list",
    };
    for (size_t i = 0; i < COUNT(orders); i++) {
        assert_plays_in_one_pass(write_series(orders[i]));
    }
}

static void a_tiffs_pages_are_not_counted_again_for_each_frame(void **state)
{
    TIFF *tiff = TIFFOpen(scratch_path("a.tif"), "w");
    require(tiff);
    for (int page = 0; page < SIDE * CHANNELS * FRAMES; page++) {
        if (!page)
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION,
                         "ImageJ=1\nimages=6400\nchannels=2\nslices=16\nframes=200\n");
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        require(TIFFWriteEncodedStrip(tiff, 0, (char[SIDE * SIDE]){0}, SIDE * SIDE) > 0 &&
                TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    assert_plays_in_one_pass(scratch_path("a.tif"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(playing_reads_a_file_a_few_times_at_most),
        cmocka_unit_test(a_tiffs_pages_are_not_counted_again_for_each_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
