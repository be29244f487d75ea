#include "run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "models/writer.h"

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

/* ---- The models' own files ---- */

/* Of all models, since the earlier run may have been of another. NULL past the last. */
static const tela_own_files *own_files(int index)
{
    for (const tela_model *const *model = tela_models; *model; model++) {
        const tela_writer *writer = (*model)->writer;
        for (int i = 0; writer && writer->files[i].pattern; i++)
            if (index-- == 0) return &writer->files[i];
    }
    return NULL;
}

static DIR *list_folder(const tela_folder *folder, const char *name)
{
    tela_path path;
    return tela_folder_path(folder, name, &path, NULL) == TELA_OK ? opendir(path.text) : NULL;
}

static const char *next_match(DIR *listing, const tela_own_files *files)
{
    const struct dirent *entry = readdir(listing);
    while (entry && fnmatch(files->pattern, entry->d_name, 0) != 0) entry = readdir(listing);
    return entry ? entry->d_name : NULL;
}

static bool holds_any(const tela_folder *folder, const tela_own_files *files)
{
    DIR *listing = list_folder(folder, files->folder);
    if (!listing) return false;
    const bool found = next_match(listing, files) != NULL;
    (void)closedir(listing); /* it was only read */
    return found;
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
    for (int i = 0; own_files(i); i++) {
        const tela_own_files *files = own_files(i);
        if (holds_any(folder, files))
            return strcmp(files->folder, ".") == 0 ? files->pattern : files->folder;
    }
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

static bool starts_with(const tela_folder *folder, const char *name, const char *mark)
{
    const int descriptor = openat(folder->lock, name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    char start[64] = "";
    const bool was_read = read(descriptor, start, sizeof start - 1) > 0;
    (void)close(descriptor); /* it was only read */
    return was_read && after(start, mark);
}

/* Renames NAME.SUFFIX to NAME.original.SUFFIX, unless Tela wrote it. */
static tela_status keep_users_file(const tela_folder *folder, const char *name, const char *mark,
                                   const tela_device *device, tela_error *error)
{
    if (!holds(folder, name) || starts_with(folder, name, mark)) return TELA_OK;
    const int stem = (int)strcspn(name, ".");
    tela_path kept;
    TELA_TRY(tela_path_format(&kept, error, "%.*s.original%s", stem, name, name + stem));
    for (int copy = 2; holds(folder, kept.text); copy++)
        TELA_TRY(
            tela_path_format(&kept, error, "%.*s.original-%d%s", stem, name, copy, name + stem));
    if (renameat(folder->lock, name, folder->lock, kept.text) != 0)
        return tela_file_fail(error, "rename a file in", folder->path.text);
    tela_warn(device, "the run writes its own %s, so yours is now %s/%s", name, folder->path.text,
              kept.text);
    return TELA_OK;
}

static tela_status remove_own_files(const tela_folder *folder, const tela_own_files *files,
                                    const tela_device *device, tela_error *error)
{
    if (files->mark) TELA_TRY(keep_users_file(folder, files->pattern, files->mark, device, error));
    DIR *listing = list_folder(folder, files->folder);
    if (!listing) return TELA_OK;
    tela_status status = TELA_OK;
    bool removed = false;
    for (const char *name = NULL; status == TELA_OK && (name = next_match(listing, files));) {
        removed = unlinkat(dirfd(listing), name, 0) == 0;
        if (!removed)
            status = tela_file_fail(error, "remove the old results in", folder->path.text);
    }
    (void)closedir(listing);                                                /* it was only read */
    if (removed) (void)unlinkat(folder->lock, files->folder, AT_REMOVEDIR); /* if it is empty */
    return status;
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
    for (int i = 0; own_files(i); i++)
        TELA_TRY(remove_own_files(folder, own_files(i), device, error));
    return keep_users_file(folder, TELA_SCENARIO_FILE, TELA_SCENARIO_MARK, device, error);
}
