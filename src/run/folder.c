#include "run/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "formats/lock.h"

tela_status tela_folder_path(const tela_folder *folder, const char *name, tela_path *path,
                             tela_error *error)
{
    return tela_path_format(path, error, "%s/%s", folder->path.text, name);
}

bool tela_folder_holds(const tela_folder *folder, const char *name)
{
    struct stat about;
    return fstatat(folder->lock, name, &about, AT_SYMLINK_NOFOLLOW) == 0;
}

tela_status tela_folder_make(const tela_folder *folder, const char *name, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, name, &path, error));
    if (mkdir(path.text, 0777) == 0 || errno == EEXIST) return TELA_OK;
    return tela_file_fail(error, "create the folder", path.text);
}

tela_status tela_folder_write(const tela_folder *folder, const char *name, const char *text,
                              tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, name, &path, error));
    return tela_file_write(path.text, text, strlen(text), error);
}

tela_status tela_folder_sync(const tela_folder *folder, const char *name, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, name, &path, error));
    return tela_folder_holds(folder, name) ? tela_file_sync(path.text, error) : TELA_OK;
}

/* ---- Claiming ---- */

static tela_status make_folders(tela_folder *folder, tela_error *error)
{
    const char *path = folder->path.text;
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && end < length) continue;
        tela_path part = folder->path;
        part.text[end] = '\0';
        if (access(part.text, F_OK) == 0) continue;
        if (mkdir(part.text, 0777) != 0) {
            if (errno == EEXIST) continue; /* another run has just made it */
            return tela_file_fail(error, "create the folder", path);
        }
        if (folder->made_at == 0) folder->made_at = end;
    }
    return TELA_OK;
}

static tela_status name_folder(const char *path, tela_folder *folder, tela_error *error)
{
    *folder = (tela_folder){.lock = -1};
    if (!path[0]) return tela_fail(error, TELA_BAD_INPUT, "the run folder's name is empty");
    TELA_TRY(tela_path_format(&folder->path, error, "%s", path));
    for (size_t end = strlen(path) - 1; end > 0 && path[end] == '/'; end--)
        folder->path.text[end] = '\0';
    return TELA_OK;
}

static tela_status open_folder(tela_folder *folder, tela_error *error)
{
    folder->lock = open(folder->path.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->lock < 0 ? tela_file_fail(error, "use the folder", folder->path.text) : TELA_OK;
}

tela_status tela_folder_visit(const char *path, tela_folder *folder, tela_error *error)
{
    TELA_TRY(name_folder(path, folder, error));
    return open_folder(folder, error);
}

static tela_status refuse_taken(tela_folder *folder, tela_error *error)
{
    folder->made_at = 0; /* it is the other's now */
    return tela_fail(error, TELA_BAD_INPUT,
                     "another run is writing to \"%.350s\"; wait for it, or choose another folder "
                     "with --out",
                     folder->path.text);
}

/* NFS keeps a folder's lock to one node, and passes on only that of a file open for writing. So
 * both are locked. Making the file also shows that the folder can be written to: permissions do not
 * bind root, nor show a quota. */
static tela_status lock_folder(tela_folder *folder, tela_tenure tenure, tela_error *error)
{
    const bool jointly = tenure == TELA_LOCKED_JOINTLY;
    if (tela_lock_is_taken(folder->lock, jointly)) return refuse_taken(folder, error);
    const int file = tela_lock_file(folder->lock, TELA_LOCK_FILE, jointly);
    if (file == TELA_LOCK_TAKEN) return refuse_taken(folder, error);
    if (file < 0) return tela_file_fail(error, "write in the folder", folder->path.text);
    folder->lock_file = file;
    folder->tenure = tenure;
    return TELA_OK;
}

tela_status tela_folder_create(const char *path, tela_tenure tenure, tela_folder *folder,
                               tela_error *error)
{
    TELA_TRY(name_folder(path, folder, error));
    TELA_TRY(make_folders(folder, error));
    TELA_TRY(open_folder(folder, error));
    return lock_folder(folder, tenure, error);
}

tela_status tela_folder_claim(const char *path, bool force, tela_folder *folder, tela_error *error)
{
    TELA_TRY(tela_folder_create(path, TELA_LOCKED, folder, error));
    const char *name = NULL;
    if (!force) TELA_TRY(tela_folder_first_result(folder, &name, error));
    if (!name) return TELA_OK;
    const bool resumable = tela_folder_holds(folder, TELA_CHECKPOINTS_FOLDER);
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.300s\" already holds %s; %schoose another folder with --out, or replace "
                     "its results with --force",
                     folder->path.text, name, resumable ? "go on with it by tela resume, " : "");
}

double tela_folder_free_bytes(const tela_folder *folder)
{
    struct statvfs disk;
    if (fstatvfs(folder->lock, &disk) != 0 || disk.f_blocks == 0) return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

tela_folder tela_folder_move(tela_folder *folder)
{
    const tela_folder moved = *folder;
    *folder = (tela_folder){moved.path, .lock = -1};
    return moved;
}

/* A sharer cannot tell if it is the last, and so leaves the file. No failure here does any harm. */
static void unlock_folder(const tela_folder *folder)
{
    if (folder->tenure == TELA_LOCKED) (void)unlinkat(folder->lock, TELA_LOCK_FILE, 0);
    tela_lock_release(folder->lock_file);
    (void)flock(folder->lock, LOCK_UN);
}

void tela_folder_release(tela_folder *folder)
{
    if (folder->tenure != TELA_UNLOCKED) unlock_folder(folder);
    char *path = folder->path.text;
    while (folder->made_at > 0 && strlen(path) >= folder->made_at) {
        (void)rmdir(path); /* fails, as it should, once there are results */
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
    if (folder->lock >= 0) (void)close(folder->lock); /* it was only read */
    *folder = (tela_folder){.lock = -1};
}
