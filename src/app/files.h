// Opens the files that the options name, as they say.
#ifndef APP_FILES_H
#define APP_FILES_H

#include "app/settings.h"

// Who hears how a load is going. A volume goes on reporting its progress for as long as it lives.
typedef struct listener {
    opr_log log;
    opr_progress progress;
} listener;

// Shares --memory-budget among the volumes that the options name. A file opened later gets as much
// as each of those.
void files_share_budget(const settings *given);

opr_status identify_file(const volume_settings *file, opr_file_kind *kind, opr_error *err);

// Reads only the header.
opr_status open_volume(const volume_settings *file, listener heard, opr_volume **out,
                       opr_error *err);
opr_status open_mesh(const mesh_settings *file, listener heard, opr_mesh **out, opr_error *err);

#endif
