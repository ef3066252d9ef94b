#include "document/scene_format.h"

#include "document/paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

bool is_scene_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    const size_t most = extension && strcasecmp(extension, ".json") == 0 ? SCENE_MOST_BYTES : 256;
    char *text = NULL;
    const bool found = read_file(path, most, &text, &(size_t){0}, NULL) == OPR_OK &&
                       strstr(text, "\"" SCENE_VERSION_KEY "\"");
    free(text);
    return found;
}

uint32_t scene_text_checksum(const char *text)
{
    return (uint32_t)crc32_z(0, (const Bytef *)text, strlen(text));
}

uint32_t scene_file_checksum(const char *path)
{
    char *text = NULL;
    if (read_file(path, SCENE_MOST_BYTES, &text, &(size_t){0}, NULL) != OPR_OK)
        return 0;
    const uint32_t checksum = scene_text_checksum(text);
    free(text);
    return checksum;
}
