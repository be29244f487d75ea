#include "formats/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TRIES = 8 };

bool tela_lock_is_taken(int descriptor, bool jointly)
{
    return flock(descriptor, (jointly ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* One that another user's command has left may only be read. */
static int open_or_make(int folder, const char *name)
{
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const int file = openat(folder, name, O_RDWR | O_CREAT | flags, 0666);
    if (file >= 0 || errno != EACCES) return file;
    const int left = openat(folder, name, O_RDONLY | flags);
    errno = EACCES;
    return left;
}

static bool was_replaced(int folder, const char *name, int file)
{
    struct stat held, named;
    if (fstatat(folder, name, &named, 0) != 0) return errno == ENOENT;
    return fstat(file, &held) == 0 && held.st_ino != named.st_ino;
}

/* The last holder may have taken the file away just after it was opened here. */
int tela_lock_file(int folder, const char *name, bool jointly)
{
    for (int tries = 1;; tries++) {
        const int file = open_or_make(folder, name);
        if (file < 0) return TELA_LOCK_FAILED;
        const bool taken = tela_lock_is_taken(file, jointly);
        /* Some file systems' inode numbers never agree. */
        if (!taken && (tries == MOST_TRIES || !was_replaced(folder, name, file))) return file;
        (void)close(file); /* nothing was written */
        if (taken) return TELA_LOCK_TAKEN;
    }
}

/* No failure here does any harm. */
void tela_lock_release(int descriptor)
{
    (void)flock(descriptor, LOCK_UN);
    (void)close(descriptor);
}
