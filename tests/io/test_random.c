// Random volumes in the formats whose own tests use the ramp: each reads back, and no cut does.
#include "sample.h"

#include <nifti1.h>
#include <tiffio.h>

enum { ROUNDS = 60 };

typedef const char *writer(const sample *volume, uint64_t *seed);

// A writer gets up to that many channels and frames.
static void check_format(writer *write, int channels, int frames)
{
    uint64_t seed = 11;
    for (int i = 0; i < ROUNDS; i++) {
        sample volume = random_sample(&seed);
        volume.shape[3] += pick(&seed, channels);
        volume.shape[4] += pick(&seed, frames);
        const char *path = write(&volume, &seed);
        assert_sample(path, &volume);
        assert_cuts_refused(path, 0, &seed);
    }
}

static const char *write_nrrd(const sample *volume, uint64_t *seed)
{
    static const char *const encodings[] = {[PLAIN] = "raw", [GZIP] = "gzip", [BZIP2] = "bzip2"};
    const packing how = (packing[]){PLAIN, GZIP, BZIP2}[pick(seed, 3)];
    const bool big = pick(seed, 2);
    const int *n = volume->shape;
    const char *type = volume->type == OPR_F32   ? "float"
                       : volume->type == OPR_F64 ? "double"
                                                 : opr_type_name(volume->type);
    blob file = {0}, voxels = {0};
    add_text(&file,
             "NRRD0004\ntype: %s\ndimension: 5\nsizes: %d %d %d %d %d\n"
             "kinds: list domain domain domain time\nencoding: %s\nendian: %s\n\n",
             type, n[3], n[0], n[1], n[2], n[4], encodings[how], big ? "big" : "little");
    return save("a.nrrd", add_packed(&file, add_sample(&voxels, volume, "cxyzt", big), how));
}

static const char *write_metaimage(const sample *volume, uint64_t *seed)
{
    static const char *const types[] = {"",    "UCHAR", "SHORT",     "USHORT",     "FLOAT", "CHAR",
                                        "INT", "UINT",  "LONG_LONG", "ULONG_LONG", "DOUBLE"};
    const bool compressed = pick(seed, 2), big = pick(seed, 2);
    const int *n = volume->shape;
    blob file = {0}, voxels = {0};
    add_text(&file,
             "NDims = 4\nDimSize = %d %d %d %d\nElementNumberOfChannels = %d\n"
             "ElementType = MET_%s\nCompressedData = %s\nBinaryDataByteOrderMSB = %s\n"
             "ElementDataFile = LOCAL\n",
             n[0], n[1], n[2], n[4], n[3], types[volume->type], compressed ? "True" : "False",
             big ? "True" : "False");
    add_sample(&voxels, volume, "cxyzt", big);
    return save("a.mha", add_packed(&file, &voxels, compressed ? ZLIB : PLAIN));
}

static const char *write_nifti(const sample *volume, uint64_t *seed)
{
    static const short types[] = {0,        DT_UINT8,  DT_INT16, DT_UINT16, DT_FLOAT32, DT_INT8,
                                  DT_INT32, DT_UINT32, DT_INT64, DT_UINT64, DT_FLOAT64};
    const int *n = volume->shape, gap = 4 + 16 * pick(seed, 3);
    const nifti_1_header header = {.sizeof_hdr = sizeof header,
                                   .dim = {5, n[0], n[1], n[2], n[4], n[3]},
                                   .datatype = types[volume->type],
                                   .bitpix = 8 * opr_type_size(volume->type),
                                   .vox_offset = sizeof header + gap,
                                   .magic = "n+1"};
    blob plain = {0}, file = {0};
    add_bytes(&plain, &header, sizeof header)->size += gap;
    add_sample(&plain, volume, "xyztc", __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    const bool compressed = pick(seed, 2);
    return save(compressed ? "a.nii.gz" : "a.nii",
                add_packed(&file, &plain, compressed ? GZIP : PLAIN));
}

static const char *write_tiff(const sample *volume, uint64_t *seed)
{
    const char *path = scratch_path("a.tif"), *name = opr_type_name(volume->type);
    const int *n = volume->shape, size = opr_type_size(volume->type);
    const int codec =
        (int[]){COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_PACKBITS}[pick(seed, 3)];
    TIFF *tiff = TIFFOpen(path, (const char *[]){"wl", "wb", "w8"}[pick(seed, 3)]);
    require(tiff);
    blob voxels = {0};
    char *row = add_sample(&voxels, volume, "xyz", __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)->bytes;
    for (int z = 0; z < n[2]; z++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, n[0]);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, n[1]);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * size);
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                     *name == 'f'   ? SAMPLEFORMAT_IEEEFP
                     : *name == 'i' ? SAMPLEFORMAT_INT
                                    : SAMPLEFORMAT_UINT);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, codec);
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 1 + pick(seed, 4));
        for (int y = 0; y < n[1]; y++, row += n[0] * size)
            require(TIFFWriteScanline(tiff, row, y, 0) == 1);
        require(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    return path;
}

static void nrrd(void **state)
{
    check_format(write_nrrd, 3, 2);
}

static void metaimage(void **state)
{
    check_format(write_metaimage, 3, 2);
}

static void nifti(void **state)
{
    check_format(write_nifti, 3, 2);
}

static void tiff(void **state)
{
    check_format(write_tiff, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nrrd),
        cmocka_unit_test(metaimage),
        cmocka_unit_test(nifti),
        cmocka_unit_test(tiff),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
