/* Locks that the system lifts when a process ends, however it ends. On a network file system
 * without them nothing is ever taken, since a command must still work there. */
#ifndef TELA_FORMATS_LOCK_H
#define TELA_FORMATS_LOCK_H

#include <stdbool.h>

/* Locks it, unless another holds it. Those who all ask `jointly` share it. */
bool tela_lock_is_taken(int descriptor, bool jointly);

enum { TELA_LOCK_FAILED = -1, TELA_LOCK_TAKEN = -2 };

/* Opens or makes a file in an open folder, or at AT_FDCWD, and locks it. Its holder may remove or
 * rename it. Returns its descriptor or one of those two, the first with errno set. */
int tela_lock_file(int folder, const char *name, bool jointly);

/* Unlocks and closes it. Closing alone would leave the lock with any child that the caller has
 * forked meanwhile. */
void tela_lock_release(int descriptor);

#endif
