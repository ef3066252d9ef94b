#include "io/volume/tiff/file.h"

#include <pthread.h>

// libtiff treats a truncated tag or link to the next page as absent, so truncation is detected
// here, in its read callback.
static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size)
{
    opr_tiff_file *self = handle;
    const uint64_t left = self->file.size - opr_min(self->position, self->file.size);
    const size_t count = opr_min((uint64_t)size, left);
    const bool failed = opr_file_read(&self->file, self->position, bytes, count, NULL) != OPR_OK;
    self->cut |= failed || count < (size_t)size;
    if (self->position < self->header_size)
        memcpy(bytes, self->header + self->position,
               opr_min(count, self->header_size - self->position));
    self->position += count;
    return failed ? -1 : (tmsize_t)count;
}

static tmsize_t write_nothing(thandle_t handle, void *bytes, tmsize_t size)
{
    (void)handle, (void)bytes, (void)size;
    return -1;
}

static toff_t file_size(thandle_t handle)
{
    return ((opr_tiff_file *)handle)->file.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    opr_tiff_file *self = handle;
    const uint64_t base = whence == SEEK_CUR ? self->position : self->file.size;
    self->position = offset + (whence == SEEK_SET ? 0 : base);
    return self->position;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

#define CALLBACKS read_bytes, write_nothing, seek, close_nothing, file_size, NULL, NULL

#if TIFFLIB_VERSION >= 20221213 // 4.5 has handlers for each handle

__attribute__((format(printf, 4, 0))) static int
keep_error(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    opr_tiff_file *self = user;
    vsnprintf(self->message, sizeof self->message, format, arguments);
    return 1;
}

// libjpeg fills in what it cannot decode, and only warns.
__attribute__((format(printf, 4, 0))) static int
watch_warning(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    if (!module || strcmp(module, "JPEGLib"))
        return 1;
    ((opr_tiff_file *)user)->damaged = true;
    return keep_error(tiff, user, module, format, arguments);
}

static TIFF *open_quietly(opr_tiff_file *self)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, self);
    TIFFOpenOptionsSetWarningHandlerExtR(options, watch_warning, self);
    TIFF *tiff = TIFFClientOpenExt("TIFF", "rm", self, CALLBACKS, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

#else // older releases have only handlers for the whole process

static void remove_handlers(void)
{
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
}

static TIFF *open_quietly(opr_tiff_file *self)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remove_handlers);
    return TIFFClientOpen("TIFF", "rm", self, CALLBACKS);
}

#endif

opr_status opr_tiff_file_open(const char *path, opr_tiff_file *file, opr_error *err)
{
    *file = (opr_tiff_file){0};
    OPR_TRY(opr_file_open(path, &file->file, err));
    file->tiff = open_quietly(file);
    return opr_tiff_file_check(file, file->tiff != NULL, err);
}

opr_status opr_tiff_file_open_pages(const char *path, opr_tiff_file *file, opr_error *err)
{
    *file = (opr_tiff_file){0};
    OPR_TRY(opr_file_open(path, &file->file, err));
    return opr_file_read(&file->file, 0, file->header, sizeof file->header, err);
}

// TIFFSetSubDirectory() walks through all directories to number the one that it is given, which
// makes playing a series quadratic. So libtiff is shown a header whose first page is that one.
opr_status opr_tiff_file_turn_to(opr_tiff_file *file, uint64_t directory, opr_error *err)
{
    const bool big_endian = *file->header == 'M';
    const size_t width = opr_unpack(file->header + 2, 2, big_endian) == TIFF_VERSION_BIG ? 8 : 4;
    for (size_t i = 0; i < width; i++)
        file->header[width + (big_endian ? width - 1 - i : i)] = (uint8_t)(directory >> 8 * i);
    file->header_size = 2 * width;
    if (file->tiff)
        TIFFClose(file->tiff);
    file->position = 0;
    file->tiff = open_quietly(file);
    return opr_tiff_file_check(file, file->tiff != NULL, err);
}

void opr_tiff_file_close(opr_tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    file->tiff = NULL;
    opr_file_close(&file->file);
}

opr_text opr_tiff_file_description(const opr_tiff_file *file)
{
    const char *description = NULL;
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    return opr_text_string(description ? description : "");
}

opr_status opr_tiff_file_check(opr_tiff_file *file, bool succeeded, opr_error *err)
{
    opr_status status = OPR_OK;
    if (file->cut)
        status = OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short" OPR_AGAIN);
    else if (!succeeded || file->damaged)
        status = OPR_FAIL(err, OPR_ERR_FORMAT, "is not a valid TIFF (%s)" OPR_AGAIN,
                          *file->message ? file->message : "libtiff cannot read it");
    file->cut = file->damaged = false;
    *file->message = '\0';
    return status;
}
