// The questions about saving, and the offer of a recovery copy.
#ifndef VIEWER_PANEL_QUESTION_H
#define VIEWER_PANEL_QUESTION_H

#include "viewer/files/files.h"

void panel_question(saving *s, const window_layout *layout);
void panel_recovery(file_tasks *files);

#endif
