#include "io/volume/vtk/cursor.h"

bool opr_cursor_refill(opr_cursor *cursor)
{
    const uint64_t size = cursor->file->size;
    if (cursor->status != OPR_OK || cursor->position >= size)
        return false;
    const size_t wanted = opr_min(size - cursor->position, sizeof cursor->buffer);
    cursor->first = cursor->position;
    cursor->status =
        opr_file_read(cursor->file, cursor->first, cursor->buffer, wanted, &cursor->error);
    if (cursor->status == OPR_OK && cursor->held)
        cursor->status = opr_advance(cursor->progress, cursor->first, size, &cursor->error);
    cursor->held = cursor->status == OPR_OK ? wanted : 0;
    return cursor->status == OPR_OK;
}

opr_text opr_cursor_word(opr_cursor *cursor)
{
    while (opr_is_space(opr_cursor_peek(cursor)))
        cursor->position++;
    size_t size = 0;
    for (; size < sizeof cursor->taken; cursor->position++) {
        const int c = opr_cursor_peek(cursor);
        if (c == EOF || opr_is_space(c))
            break;
        cursor->taken[size++] = (char)c;
    }
    return opr_text_of(cursor->taken, size);
}

opr_text opr_cursor_line(opr_cursor *cursor)
{
    size_t size = 0;
    for (int c = 0; c != '\n' && (c = opr_cursor_peek(cursor)) != EOF; cursor->position++)
        if (size < sizeof cursor->taken)
            cursor->taken[size++] = (char)c;
    return opr_text_trim(opr_text_of(cursor->taken, size));
}

bool opr_cursor_accept(opr_cursor *cursor, const char *word)
{
    const uint64_t before = cursor->position;
    if (opr_text_is(opr_cursor_word(cursor), word))
        return true;
    cursor->position = before;
    return false;
}

uint64_t opr_cursor_skip_words(opr_cursor *cursor, uint64_t count, uint64_t end)
{
    uint64_t done = 0;
    for (bool inside = false; done < count; cursor->position++) {
        const int c = cursor->position < end ? opr_cursor_peek(cursor) : EOF;
        const bool gap = c == EOF || opr_is_space(c);
        done += inside && gap;
        inside = !gap;
        if (c == EOF || done == count)
            break;
    }
    return done;
}

opr_status opr_cursor_outcome(const opr_cursor *cursor, opr_status status, opr_error *err)
{
    if (cursor->status == OPR_OK)
        return status;
    return OPR_FAIL(err, cursor->status, "%s", cursor->error.message);
}
