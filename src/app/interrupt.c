#include "app/interrupt.h"

#include "util/common.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int noted;

static void note(int number)
{
    noted = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < OPR_COUNT(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 &&
            before.sa_handler != SIG_IGN) // as under nohup
            sigaction(numbers[i], &once, NULL);
    }
}

bool interrupted(void *unused)
{
    (void)unused;
    return noted != 0;
}

opr_status check_interrupt(opr_error *err)
{
    return noted
               ? OPR_FAIL(err, OPR_ERR_CANCELLED, "the export was interrupted; nothing was written")
               : OPR_OK;
}

void interrupt_pass_on(void)
{
    if (noted)
        raise(noted);
}
