// Reference counting, by which copies of a document share what is large or slow to make.
// Threads: any may hold and drop an object, so an object must not change once it is shared.
#ifndef DOCUMENT_SHARED_H
#define DOCUMENT_SHARED_H

#include <stddef.h>

// Returns a zeroed object that is held once, or NULL. `destroy` releases what the object owns,
// and may be NULL.
void *shared_create(size_t size, void (*destroy)(void *object));

// Both accept NULL. The first returns its argument.
void *shared_hold(void *object);
void shared_drop(void *object);

#endif
