// Lets an export or a window tidy up after Ctrl+C or a request to end.
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <opalray/opalray.h>

// From here on the first such signal is only noted. A second one ends the program as usual.
void interrupt_catch(void);

// Has another thread call `wake` when one is noted, until interrupt_stop_waking(). This is for a
// wait that a signal alone does not end.
void interrupt_wake_with(void (*wake)(void));
void interrupt_stop_waking(void);

// Has the form of a scene's `cancel`.
bool interrupted(void *unused);
opr_status check_interrupt(opr_error *err);

// Ends the program by the signal that was noted, if there was one.
void interrupt_pass_on(void);

#endif
