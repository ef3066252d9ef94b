#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The number on the first line that starts so, or UINT64_MAX.
static uint64_t number_in(const char *path, const char *start)
{
    uint64_t number = UINT64_MAX;
    char line[128];
    FILE *file = fopen(path, "re");
    while (file && number == UINT64_MAX && fgets(line, sizeof line, file)) {
        char *end = NULL;
        const uint64_t read =
            strncmp(line, start, strlen(start)) ? 0 : strtoull(line + strlen(start), &end, 10);
        number = end && end != line + strlen(start) ? read : number;
    }
    if (file)
        fclose(file);
    return number;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

// A container or a batch job may be allowed less than the machine has. Its group, or any above
// that, then says so.
static uint64_t limit_of_group(void)
{
    char group[512] = "", path[600];
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(group, sizeof group, file) && strncmp(group, "0::", 3) != 0)
        *group = '\0';
    if (file)
        fclose(file);
    group[strcspn(group, "\n")] = '\0';
    uint64_t limit = number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "");
    for (char *end = group + strlen(group); *group && end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        limit = smaller(limit, number_in(path, ""));
    }
    return limit;
}

uint64_t opr_host_room(void)
{
    const uint64_t kib = number_in("/proc/meminfo", "MemAvailable:");
    const uint64_t available =
        kib != UINT64_MAX ? kib << 10
                          : (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t limit = limit_of_group(), used = number_in("/proc/self/status", "VmRSS:") << 10;
    return smaller(available, limit - (used < limit ? used : 0)) / 5 * 4;
}
