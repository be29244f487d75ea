#include "run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The summary is first, so that a folder cleared only in part never looks complete. */
static const char *const result_names[] = {TELA_SUMMARY_FILE, TELA_SUMMARY_FILE TELA_PARTIAL,
                                           TELA_REPORT_FILE, TELA_REPORT_FILE TELA_PARTIAL,
                                           TELA_SERIES_FILE};

tela_status tela_folder_path(const tela_folder *folder, const char *name, tela_path *path,
                             tela_error *error)
{
    return tela_path_format(path, error, "%s/%s", folder->path.text, name);
}

static bool holds(const tela_folder *folder, const char *name)
{
    struct stat about;
    return fstatat(folder->lock, name, &about, AT_SYMLINK_NOFOLLOW) == 0;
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

static tela_status lock_folder(tela_folder *folder, tela_error *error)
{
    folder->lock = open(folder->path.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0) return tela_file_fail(error, "use the folder", folder->path.text);
    /* Any other failure is a network file system without locks, where a run must still work. */
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return TELA_OK;
    folder->made_at = 0; /* it is the other run's now */
    return tela_fail(error, TELA_BAD_INPUT,
                     "another run is writing to \"%.350s\"; wait for it, or choose another folder "
                     "with --out",
                     folder->path.text);
}

static const char *name_in_the_way(const tela_folder *folder)
{
    for (int i = 0; i < TELA_COUNT(result_names); i++)
        if (holds(folder, result_names[i])) return result_names[i];
    if (holds(folder, TELA_SCENARIO_FILE)) return TELA_SCENARIO_FILE;
    return holds(folder, TELA_FIELDS_FOLDER) ? TELA_FIELDS_FOLDER : NULL;
}

/* Only trying tells: permissions do not bind root, nor show a quota. */
static tela_status test_writing(const tela_folder *folder, tela_error *error)
{
    static const char name[] = TELA_SCENARIO_FILE TELA_PARTIAL;
    const int descriptor = openat(folder->lock, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 || close(descriptor) != 0 || unlinkat(folder->lock, name, 0) != 0)
        return tela_file_fail(error, "write in the folder", folder->path.text);
    return TELA_OK;
}

tela_status tela_folder_claim(const char *path, bool force, tela_folder *folder, tela_error *error)
{
    *folder = (tela_folder){.lock = -1};
    if (!path[0]) return tela_fail(error, TELA_BAD_INPUT, "the run folder's name is empty");
    TELA_TRY(tela_path_format(&folder->path, error, "%s", path));
    for (size_t end = strlen(path) - 1; end > 0 && path[end] == '/'; end--)
        folder->path.text[end] = '\0';
    TELA_TRY(make_folders(folder, error));
    TELA_TRY(lock_folder(folder, error));
    const char *name = force ? NULL : name_in_the_way(folder);
    if (name)
        return tela_fail(
            error, TELA_BAD_INPUT,
            "\"%.350s\" already holds %s; choose another folder with --out, or replace "
            "its results with --force",
            folder->path.text, name);
    return test_writing(folder, error);
}

double tela_folder_free_bytes(const tela_folder *folder)
{
    struct statvfs disk;
    if (fstatvfs(folder->lock, &disk) != 0 || disk.f_blocks == 0) return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

void tela_folder_release(tela_folder *folder)
{
    char *path = folder->path.text;
    while (folder->made_at > 0 && strlen(path) >= folder->made_at) {
        (void)rmdir(path); /* fails, as it should, once there are results */
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
    if (folder->lock >= 0) (void)close(folder->lock); /* it was only read */
    *folder = (tela_folder){.lock = -1};
}

/* ---- Clearing ---- */

/* What follows `prefix`, or NULL if `name` is NULL or does not start with it. */
static const char *after(const char *name, const char *prefix)
{
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static bool is_snapshot_file(const char *name)
{
    const char *rest = after(name, TELA_SNAPSHOT_INDEX);
    const char *step = after(name, TELA_SNAPSHOT_PREFIX);
    const size_t digits = step ? strspn(step, "0123456789") : 0;
    if (digits > 0) rest = after(step + digits, TELA_SNAPSHOT_SUFFIX);
    return rest && (!rest[0] || strcmp(rest, TELA_PARTIAL) == 0);
}

static tela_status remove_snapshots(const tela_folder *folder, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, TELA_FIELDS_FOLDER, &path, error));
    DIR *listing = opendir(path.text);
    if (!listing) return errno == ENOENT ? TELA_OK : tela_file_fail(error, "read", path.text);
    tela_status status = TELA_OK;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (is_snapshot_file(entry->d_name) && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            status = tela_file_fail(error, "remove the old snapshots in", path.text);
    (void)closedir(listing); /* it was only read */
    (void)rmdir(path.text);  /* it stays if it holds a user's files */
    return status;
}

static bool wrote_scenario(const tela_folder *folder)
{
    const int descriptor = openat(folder->lock, TELA_SCENARIO_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    char start[sizeof TELA_SCENARIO_MARK] = "";
    const bool was_read = read(descriptor, start, sizeof start - 1) > 0;
    (void)close(descriptor); /* it was only read */
    return was_read && strcmp(start, TELA_SCENARIO_MARK) == 0;
}

static tela_status keep_users_scenario(const tela_folder *folder, const tela_device *device,
                                       tela_error *error)
{
    if (!holds(folder, TELA_SCENARIO_FILE) || wrote_scenario(folder)) return TELA_OK;
    char name[48] = "scenario.original.yaml";
    for (int copy = 2; holds(folder, name); copy++)
        (void)snprintf(name, sizeof name, "scenario.original-%d.yaml", copy);
    if (renameat(folder->lock, TELA_SCENARIO_FILE, folder->lock, name) != 0)
        return tela_file_fail(error, "rename " TELA_SCENARIO_FILE " in", folder->path.text);
    tela_warn(device, "the run writes its own " TELA_SCENARIO_FILE ", so yours is now %s/%s",
              folder->path.text, name);
    return TELA_OK;
}

tela_status tela_folder_clear(const tela_folder *folder, const tela_device *device,
                              tela_error *error)
{
    for (int i = 0; i < TELA_COUNT(result_names); i++) {
        tela_path path;
        TELA_TRY(tela_folder_path(folder, result_names[i], &path, error));
        if (unlink(path.text) != 0 && errno != ENOENT)
            return tela_file_fail(error, "remove", path.text);
    }
    TELA_TRY(remove_snapshots(folder, error));
    return keep_users_scenario(folder, device, error);
}
