// Writing a file whole or not at all.
#include <opalray/io.h>

#include "base/common.h"
#include "base/draft.h"

opr_status opr_file_write(const char *path, const void *bytes, size_t size, opr_error *err)
{
    if (!path || (!bytes && size))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_file_write: `path` or `bytes` is NULL");
    opr_destination to;
    OPR_TRY(opr_destination_find(path, &to, err));
    opr_draft draft;
    opr_status status = opr_draft_open(&draft, &to, NULL, err);
    if (status == OPR_OK)
        status = opr_draft_finish(&draft, bytes, size, err);
    opr_draft_release(&draft);
    return status;
}
