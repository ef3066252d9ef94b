// Recognises DICOM files, and finds them in folders.
#include "io/formats.h"
#include "io/volume/dicom/dicom.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { PREAMBLE_BYTES = 128, LOOK_BYTES = 512 };

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

// A file without the "DICM" signature must start with a few valid elements in ascending tag order.
static bool starts_with_elements(const char *head, bool big_endian)
{
    uint64_t last = 0;
    int count = 0;
    for (size_t at = 0; count < 4 && at + 12 <= LOOK_BYTES; count++) {
        const char *element = head + at;
        const uint64_t group = opr_unpack(element, 2, big_endian);
        const uint64_t tag = group << 16 | opr_unpack(element + 2, 2, big_endian);
        const bool has_vr = is_upper(element[4]) && is_upper(element[5]);
        const bool is_long = has_vr && (element[4] == 'O' || !memcmp(element + 4, "SQ", 2) ||
                                        !memcmp(element + 4, "UN", 2));
        const uint64_t length = has_vr && !is_long
                                    ? opr_unpack(element + 6, 2, big_endian)
                                    : opr_unpack(element + (is_long ? 8 : 4), 4, big_endian);
        if (tag <= last || group > 0x28 || (!count && group != 2 && group != 8))
            return false;
        if (length > 256)
            return count >= 2 && length == UINT32_MAX;
        last = tag;
        at += (is_long ? 12 : 8) + length;
    }
    return count >= 3;
}

static dcm_look look_at(const char *head)
{
    if (!memcmp(head + PREAMBLE_BYTES, "DICM", 4))
        return DCM_MARKED;
    return starts_with_elements(head, false) || starts_with_elements(head, true) ? DCM_LIKELY
                                                                                 : DCM_FOREIGN;
}

bool opr_dicom_sniff(const opr_input *input)
{
    return look_at(input->head) != DCM_FOREIGN;
}

dcm_look opr_dicom_look(const char *path)
{
    char head[LOOK_BYTES] = {0};
    opr_file file;
    if (opr_file_open(path, &file, NULL) == OPR_OK)
        (void)opr_file_read(&file, 0, head, opr_min(file.size, sizeof head), NULL);
    opr_file_close(&file);
    return look_at(head);
}

// Links to folders are left out, since they can form loops.
static unsigned char kind_of(DIR *folder, const struct dirent *entry)
{
    struct stat info;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type;
    if (fstatat(dirfd(folder), entry->d_name, &info, 0) != 0)
        return DT_UNKNOWN;
    if (S_ISDIR(info.st_mode) && entry->d_type != DT_LNK)
        return DT_DIR;
    return S_ISREG(info.st_mode) ? DT_REG : DT_UNKNOWN;
}

// `path` ends in a slash, and so do those added to `folders`.
static opr_status list_folder(const opr_input *filter, const char *path, opr_paths *files,
                              opr_paths *folders, opr_error *err)
{
    DIR *folder = opendir(path);
    if (!folder) {
        const int number = errno;
        return OPR_FAIL(err, OPR_ERR_IO, "cannot list the folder (%s); check its permissions",
                        opr_errno_text(number));
    }
    opr_status status = OPR_OK;
    for (const struct dirent *entry; status == OPR_OK && (entry = readdir(folder));) {
        const unsigned char kind = entry->d_name[0] == '.' ? DT_UNKNOWN : kind_of(folder, entry);
        char name[sizeof entry->d_name + 1];
        snprintf(name, sizeof name, "%s%s", entry->d_name, kind == DT_DIR ? "/" : "");
        if ((kind == DT_REG || kind == DT_DIR) &&
            (!filter || opr_input_takes(filter, entry->d_name)))
            status =
                opr_paths_add(kind == DT_DIR ? folders : files, path, opr_text_string(name), err);
    }
    closedir(folder);
    return status;
}

opr_status opr_dicom_list(const opr_input *input, const char *path, int depth, opr_paths *paths,
                          opr_error *err)
{
    opr_paths folders = {0};
    opr_status status = opr_paths_add(&folders, path, opr_text_string(""), err);
    for (size_t i = 0, level_end = 1; status == OPR_OK && i < folders.count; i++) {
        if (i == level_end && depth-- == 0)
            break;
        if (i == level_end)
            level_end = folders.count;
        status = list_folder(i ? NULL : input, folders.items[i], paths, &folders, err);
        if (i && status == OPR_ERR_IO) // such as lost+found
            status = OPR_OK;
        if (paths->count + folders.count > OPR_MAX_COUNT)
            status = OPR_FAIL(err, OPR_ERR_FORMAT,
                              "has over %d files to search; name the folder of one series",
                              OPR_MAX_COUNT);
    }
    opr_paths_free(&folders);
    return status;
}

// In a mixed folder, a stray DICOM file must not hide a stack of PNG or TIFF slices, and a few
// preview images must not hide a DICOM series.
static bool finds_files(const opr_input *folder, const char *path, int depth, bool must_outnumber)
{
    opr_paths paths = {0};
    size_t pictures = 0, found = 0;
    (void)opr_dicom_list(folder, path, depth, &paths, NULL);
    for (size_t i = 0; i < paths.count && must_outnumber; i++)
        pictures += !strchr(paths.items[i] + strlen(path), '/') &&
                    opr_has_extension(paths.items[i], ".png .tif .tiff");
    for (size_t i = 0; i < paths.count && (!found || found < pictures); i++)
        found += !opr_has_extension(paths.items[i], ".png .tif .tiff") &&
                 opr_dicom_look(paths.items[i]) != DCM_FOREIGN;
    opr_paths_free(&paths);
    return found && found >= pictures;
}

static bool search_folder(const opr_input *folder, bool must_outnumber)
{
    char *path = NULL;
    if (asprintf(&path, "%s/", folder->path) < 0)
        return false;
    const bool found = finds_files(folder, path, 0, must_outnumber) ||
                       finds_files(folder, path, DCM_MAX_DEPTH, must_outnumber);
    free(path);
    return found;
}

bool opr_dicom_fills(const opr_input *input)
{
    return search_folder(input, true);
}

bool opr_dicom_is_among(const opr_input *input)
{
    return search_folder(input, false);
}
