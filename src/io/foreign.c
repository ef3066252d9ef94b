// Formats that are recognised only so that the message can name them.
#include "io/formats.h"

opr_status opr_refuse_foreign(const opr_input *input, opr_error *err)
{
    static const struct {
        const char *name, *mark;
        size_t offset;
        const char *remedy;
    } foreign[] = {
        {"a ZIP archive", "PK\x03\x04", 0, "unpack it first"},
        {"a Git LFS pointer", "version https://git-lfs", 0, "fetch the data with git lfs pull"},
    };
    for (size_t i = 0; i < OPR_COUNT(foreign); i++)
        if (!memcmp(input->head + foreign[i].offset, foreign[i].mark, strlen(foreign[i].mark)))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is %s, which is not supported; %s",
                            foreign[i].name, foreign[i].remedy);
    return OPR_OK;
}
