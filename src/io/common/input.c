// Opens and reads input files, and builds the paths of the files that they name.
#include "io/common/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static opr_status fail_open(opr_error *err)
{
    const int number = errno;
    return OPR_FAIL(err, OPR_ERR_IO, "cannot open it (%s); check the path and its permissions",
                    opr_errno_text(number));
}

opr_status opr_file_open(const char *path, opr_file *file, opr_error *err)
{
    *file = (opr_file){.descriptor = -1};
    // Check the file's type before opening it, since opening a device can have side effects.
    struct stat info;
    if (stat(path, &info) != 0)
        return fail_open(err);
    if (!S_ISREG(info.st_mode))
        return OPR_FAIL(err, OPR_ERR_IO, "is %s, not a regular file; put the data in a file",
                        S_ISDIR(info.st_mode) ? "a folder" : "a pipe, socket or device");
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    file->size = (uint64_t)info.st_size;
    return file->descriptor < 0 ? fail_open(err) : OPR_OK;
}

void opr_file_close(opr_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

static opr_status read_serially(const opr_file *file, uint64_t offset, void *bytes, size_t size,
                                opr_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        const int number = errno;
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short before byte %" PRIu64 OPR_AGAIN,
                            offset + size);
        else if (number != EINTR)
            return OPR_FAIL(err, OPR_ERR_IO, "cannot read it (%s); check the disk or mount",
                            opr_errno_text(number));
    }
    return OPR_OK;
}

enum { PARTS = 8 };

typedef struct parted_read {
    const opr_file *file;
    uint64_t offset;
    char *bytes;
    size_t size;
    atomic_bool has_failed;
} parted_read;

static void read_part(void *user, size_t i)
{
    parted_read *self = user;
    const size_t part = self->size / PARTS, first = i * part,
                 length = i + 1 < PARTS ? part : self->size - first;
    if (read_serially(self->file, self->offset + first, self->bytes + first, length, NULL) !=
        OPR_OK)
        self->has_failed = true;
}

// Reading a cached file is limited by copying and page faults, so threads speed it up. A few large
// parts keep the reads mostly sequential when the file is not cached.
static bool read_in_parts(const opr_file *file, uint64_t offset, void *bytes, size_t size)
{
    parted_read all = {file, offset, bytes, size, false};
    opr_parallel_for(PARTS, 1, read_part, &all);
    return !all.has_failed;
}

opr_status opr_file_read(const opr_file *file, uint64_t offset, void *bytes, size_t size,
                         opr_error *err)
{
    if (size >= 16 << 20 && read_in_parts(file, offset, bytes, size))
        return OPR_OK;
    // After a parallel read has failed, this repeats it to report the first error.
    return read_serially(file, offset, bytes, size, err);
}

opr_status opr_file_load(const opr_file *file, size_t size, char **bytes, opr_error *err)
{
    *bytes = malloc(size ? size : 1);
    if (!*bytes)
        return opr_fail_memory(err, size, "the file's contents");
    const opr_status status = opr_file_read(file, 0, *bytes, size, err);
    if (status != OPR_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

bool opr_is_utf16(const char *bytes, size_t size)
{
    return size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
}

// Converts into `utf8`, which holds OPR_UTF8_ROOM(size) bytes. Returns 0 or an `errno`; after an
// error, `text` is the part that was valid.
static int utf16_to_utf8(char *utf16, size_t size, char *utf8, opr_text *text)
{
    char *end = utf8;
    size_t room = OPR_UTF8_ROOM(size);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool opened = converter != (iconv_t)-1;
    const int error = opened && iconv(converter, &utf16, &size, &end, &room) == 0 ? 0 : errno;
    if (opened)
        iconv_close(converter);
    *text = (opr_text){utf8, end, utf8};
    return error;
}

opr_status opr_file_load_text(const opr_file *file, size_t size, char **bytes, opr_text *text,
                              opr_error *err)
{
    OPR_TRY(opr_file_load(file, size, bytes, err));
    *text = opr_text_of(*bytes, size);
    if (!opr_is_utf16(*bytes, size))
        return OPR_OK;
    char *utf8 = malloc(OPR_UTF8_ROOM(size));
    if (!utf8)
        return opr_fail_memory(err, OPR_UTF8_ROOM(size), "the file's contents");
    const int error = utf16_to_utf8(*bytes, size, utf8, text);
    free(*bytes);
    *bytes = utf8;
    // EINVAL means an incomplete last character, as when only the start of a file is loaded.
    if (error && error != EINVAL)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "cannot be read as UTF-16 text (%s); save it as UTF-8",
                        opr_errno_text(error));
    return OPR_OK;
}

// Symbolic links are not resolved, so detached data are looked for beside the name the user gave.
static opr_status make_absolute(const char *name, char **path, opr_error *err)
{
    char *folder = name[0] == '/' ? NULL : getcwd(NULL, 0);
    if (name[0] != '/' && !folder)
        return fail_open(err);
    const int length = asprintf(path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    free(folder);
    if (length >= 0)
        return OPR_OK;
    *path = NULL;
    return opr_fail_memory(err, strlen(name), "a path");
}

// Writes a pattern as fnmatch() takes it. `out` holds nine bytes for each of the name's, and one.
static bool translate_pattern(const char *name, char *out)
{
    bool is_pattern = strpbrk(name, "*?[") || strstr(name, "@(");
    while (*name) {
        const size_t width = *name == '%' ? strspn(name + 1, "0123456789") : 0;
        const size_t number =
            *name == '%' && name[width + 1] == 'd' ? width + 2 : strspn(name, "#");
        if (number) {
            out = stpcpy(out, "+([0-9])");
            name += number;
            is_pattern = true;
            continue;
        }
        if (*name == '\\' && name[1])
            *out++ = *name++;
        *out++ = *name++;
    }
    *out = '\0';
    return is_pattern;
}

bool opr_input_takes(const opr_input *folder, const char *path)
{
    return !folder->pattern || fnmatch(folder->pattern, opr_base_name(path), FNM_EXTMATCH) == 0;
}

// Makes the input the pattern's folder, if the name is a pattern and any file there matches it.
static opr_status take_pattern(opr_input *input, opr_error *err)
{
    char *name = strrchr(input->path, '/') + 1;
    input->pattern = malloc(9 * strlen(name) + 1);
    if (!input->pattern)
        return opr_fail_memory(err, 9 * strlen(name) + 1, "a path");
    const char first = *name;
    const bool is_pattern = translate_pattern(name, input->pattern);
    *name = '\0';
    DIR *folder = is_pattern ? opendir(input->path) : NULL;
    for (const struct dirent *entry; folder && !input->folder && (entry = readdir(folder));)
        input->folder = *entry->d_name != '.' && opr_input_takes(input, entry->d_name);
    if (folder)
        closedir(folder);
    if (input->folder) {
        name[name - 1 == input->path ? 0 : -1] = '\0';
        return OPR_OK;
    }
    *name = first;
    free(input->pattern);
    input->pattern = NULL;
    return OPR_OK;
}

opr_status opr_input_open(const char *name, const opr_log *log, opr_input *input, opr_error *err)
{
    *input = (opr_input){.name = name, .log = *log, .file.descriptor = -1};
    input->text = opr_text_string("");
    OPR_TRY(make_absolute(name, &input->path, err));
    struct stat info;
    const bool exists = stat(input->path, &info) == 0;
    input->folder = exists && S_ISDIR(info.st_mode);
    if (!exists)
        OPR_TRY(take_pattern(input, err));
    if (input->folder)
        return OPR_OK;
    OPR_TRY(opr_file_open(input->path, &input->file, err));
    if (!input->file.size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is empty" OPR_AGAIN);
    const size_t size = opr_min(input->file.size, sizeof input->head);
    OPR_TRY(opr_file_read(&input->file, 0, input->head, size, err));
    input->text = opr_text_of(input->head, size);
    // This text only serves to recognise the format. Errors in it are reported when it is loaded.
    if (opr_is_utf16(input->head, size))
        utf16_to_utf8(input->head, size, input->head_utf8, &input->text);
    return OPR_OK;
}

void opr_input_close(opr_input *input)
{
    opr_file_close(&input->file);
    free(input->path);
    free(input->pattern);
}

void opr_input_note(const opr_input *input, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // opr_fail() replaces control characters, which keeps the note on one line.
    opr_error line;
    opr_blame(input->name, OPR_FAIL(&line, OPR_ERR_FORMAT, "%s", text), &line);
    opr_note(&input->log, "%s", line.message);
}

const char *opr_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool opr_has_extension(const char *path, const char *extensions)
{
    for (const char *dot = strchr(opr_base_name(path), '.'); dot; dot = strchr(dot + 1, '.'))
        if (opr_text_among(opr_text_string(dot), extensions))
            return true;
    return false;
}

opr_status opr_path_beside(const char *path, opr_text name, char **out, opr_error *err)
{
    const size_t size = opr_text_size(name);
    const size_t folder = size && *name.at == '/' ? 0 : (size_t)(opr_base_name(path) - path);
    *out = malloc(folder + size + 1);
    if (!*out)
        return opr_fail_memory(err, folder + size + 1, "a path");
    memcpy(*out, path, folder);
    memcpy(*out + folder, name.at, size);
    (*out)[folder + size] = '\0';
    return OPR_OK;
}

opr_status opr_paths_add(opr_paths *paths, const char *path, opr_text name, opr_error *err)
{
    OPR_TRY(opr_reserve(&paths->items, &paths->capacity, paths->count + 1, sizeof(char *), err));
    OPR_TRY(opr_path_beside(path, name, &paths->items[paths->count], err));
    paths->count++;
    return OPR_OK;
}

void opr_paths_free(opr_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
    *paths = (opr_paths){0};
}
