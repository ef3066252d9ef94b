// Words and lines from a file too large to load, in which text and binary data may alternate.
#ifndef OPR_IO_VOLUME_VTK_CURSOR_H
#define OPR_IO_VOLUME_VTK_CURSOR_H

#include "io/common/input.h"

// After a failure or cancellation a cursor acts as at the end of the file, and keeps the status.
typedef struct opr_cursor {
    const opr_file *file;
    const opr_progress *progress;
    uint64_t position; // may be set freely
    opr_status status;
    opr_error error;
    uint64_t first, held; // what `buffer` has of the file
    char buffer[1 << 15];
    char taken[1024];
} opr_cursor;

bool opr_cursor_refill(opr_cursor *cursor);

// Returns the next byte without consuming it, or EOF.
static inline int opr_cursor_peek(opr_cursor *cursor)
{
    if (cursor->position - cursor->first >= cursor->held && !opr_cursor_refill(cursor))
        return EOF;
    return (uint8_t)cursor->buffer[cursor->position - cursor->first];
}

// The result of these lasts until the next call. The line is trimmed, and cut if it is long.
opr_text opr_cursor_word(opr_cursor *cursor);
opr_text opr_cursor_line(opr_cursor *cursor);

// Moves past the next word if it is `word`.
bool opr_cursor_accept(opr_cursor *cursor, const char *word);

// Moves past up to `count` words that lie before `end`, and counts them.
uint64_t opr_cursor_skip_words(opr_cursor *cursor, uint64_t count, uint64_t end);

// Returns the cursor's read error if it had one, since that caused any later parse error. Otherwise
// returns `status`.
opr_status opr_cursor_outcome(const opr_cursor *cursor, opr_status status, opr_error *err);

#endif
