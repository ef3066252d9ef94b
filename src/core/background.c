#include <opalray/threads.h>

static _Thread_local bool is_in_background;

bool opr_is_in_background(void)
{
    return is_in_background;
}
