#include "io/common/archive.h"

#include "io/common/library.h"

#include <pthread.h>
#include <zip.h>

// clang-format off
#define SYMBOLS(X)                                                                                 \
    X(zip_discard) X(zip_error_code_zip) X(zip_error_fini) X(zip_error_init_with_code)             \
    X(zip_error_strerror) X(zip_fclose) X(zip_file_get_error) X(zip_fopen_index) X(zip_fread)      \
    X(zip_fseek) X(zip_get_error) X(zip_get_num_entries) X(zip_open) X(zip_stat_index)
// clang-format on

// It is loaded late because it brings OpenSSL.
static struct {
    SYMBOLS(OPR_AS_POINTER)
} libzip;

struct opr_archive {
    zip_t *zip;
    zip_file_t *current;
    pthread_mutex_t lock;
    opr_member *members;
    size_t count;
};

static opr_status fail(zip_error_t *error, opr_error *err)
{
    const int code = libzip.zip_error_code_zip(error);
    if (code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP || code == ZIP_ER_NOPASSWD)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is a ZIP archive with a password or an unusual method; unpack it first");
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is a ZIP archive that is cut short or damaged (%s)" OPR_AGAIN,
                    libzip.zip_error_strerror(error));
}

static int by_name(const void *left, const void *right)
{
    const opr_member *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

// Zarr rewrites a member by adding another of the same name.
static opr_status list_members(opr_archive *self, opr_error *err)
{
    const size_t count = (size_t)libzip.zip_get_num_entries(self->zip, 0);
    self->members = calloc(count + 1, sizeof *self->members);
    if (!self->members)
        return opr_fail_memory(err, count * sizeof *self->members, "the archive's list");
    for (size_t i = 0; i < count; i++) {
        zip_stat_t about;
        if (libzip.zip_stat_index(self->zip, i, 0, &about) != 0)
            return fail(libzip.zip_get_error(self->zip), err);
        self->members[i] = (opr_member){about.name, i, about.size};
    }
    qsort(self->members, count, sizeof *self->members, by_name);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || strcmp(self->members[i].name, self->members[i + 1].name) != 0)
            self->members[self->count++] = self->members[i];
    return OPR_OK;
}

opr_status opr_archive_open(const char *path, opr_archive **out, opr_error *err)
{
    static const char *const names[] = {SYMBOLS(OPR_AS_NAME) NULL};
    *out = NULL;
    OPR_TRY(opr_load_symbols(OPR_ZIP_SONAME, names, &libzip, err));
    opr_archive *self = *out = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "an archive");
    pthread_mutex_init(&self->lock, NULL);
    int code = 0;
    self->zip = libzip.zip_open(path, ZIP_RDONLY, &code);
    zip_error_t error;
    libzip.zip_error_init_with_code(&error, code);
    const opr_status status = self->zip ? list_members(self, err) : fail(&error, err);
    libzip.zip_error_fini(&error);
    if (status != OPR_OK)
        opr_archive_close(out);
    return status;
}

void opr_archive_close(opr_archive **self)
{
    if (!*self)
        return;
    if ((*self)->current)
        libzip.zip_fclose((*self)->current);
    libzip.zip_discard((*self)->zip);
    pthread_mutex_destroy(&(*self)->lock);
    free((*self)->members);
    free(*self);
    *self = NULL;
}

const opr_member *opr_archive_members(const opr_archive *self, size_t *count)
{
    *count = self->count;
    return self->members;
}

const opr_member *opr_archive_seek(const opr_archive *self, const char *prefix)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strcmp(self->members[middle].name, prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const opr_member *found = self->members + low;
    return low < self->count && !strncmp(found->name, prefix, strlen(prefix)) ? found : NULL;
}

opr_status opr_archive_begin(opr_archive *self, uint64_t index, opr_error *err)
{
    if (self->current)
        libzip.zip_fclose(self->current);
    self->current = libzip.zip_fopen_index(self->zip, index, 0);
    return self->current ? OPR_OK : fail(libzip.zip_get_error(self->zip), err);
}

opr_status opr_archive_next(opr_archive *self, void *bytes, size_t size, size_t *count,
                            opr_error *err)
{
    const zip_int64_t made = libzip.zip_fread(self->current, bytes, size);
    *count = made > 0 ? (size_t)made : 0;
    return made < 0 ? fail(libzip.zip_file_get_error(self->current), err) : OPR_OK;
}

static opr_status read_exactly(opr_archive *self, void *bytes, size_t size, opr_error *err)
{
    size_t count = 0;
    OPR_TRY(opr_archive_next(self, bytes, size, &count, err));
    return count == size
               ? OPR_OK
               : OPR_FAIL(err, OPR_ERR_FORMAT, "is shorter than its archive says" OPR_AGAIN);
}

// Only a member that is not compressed can be entered in the middle.
static opr_status read_part(opr_archive *self, const opr_member *member, uint64_t offset,
                            void *bytes, size_t size, opr_error *err)
{
    char skipped[1 << 14];
    OPR_TRY(opr_archive_begin(self, member->index, err));
    if (offset && libzip.zip_fseek(self->current, (zip_int64_t)offset, SEEK_SET) != 0) {
        OPR_TRY(opr_archive_begin(self, member->index, err));
        for (uint64_t done = 0; done < offset; done += sizeof skipped)
            OPR_TRY(read_exactly(self, skipped, opr_min(offset - done, sizeof skipped), err));
    }
    OPR_TRY(read_exactly(self, bytes, size, err));
    return size == member->size ? opr_archive_next(self, skipped, 1, &(size_t){0}, err) : OPR_OK;
}

opr_status opr_archive_read(opr_archive *self, const opr_member *member, uint64_t offset,
                            void *bytes, size_t size, opr_error *err)
{
    pthread_mutex_lock(&self->lock);
    const opr_status status = read_part(self, member, offset, bytes, size, err);
    pthread_mutex_unlock(&self->lock);
    return status;
}
