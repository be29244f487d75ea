/* A cmocka fixture that runs a test inside an empty folder of its own. */
#ifndef TELA_TESTS_SCRATCH_H
#define TELA_TESTS_SCRATCH_H

#include "check.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/file.h"

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int enter_scratch(void **state)
{
    static tela_path folder;
    const char *parent = getenv("TMPDIR");
    assert_ok(tela_path_format(&folder, &error, "%s/tela-XXXXXX", parent ? parent : "/tmp"));
    *state = mkdtemp(folder.text);
    return *state ? chdir(folder.text) : -1;
}

static inline int remove_tree(const char *path)
{
    if (unlink(path) == 0) return 0;
    DIR *listing = opendir(path);
    if (!listing) return -1;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        tela_path inner;
        if (tela_path_format(&inner, NULL, "%s/%s", path, entry->d_name) == TELA_OK)
            (void)remove_tree(inner.text); /* a failure shows in rmdir */
    }
    (void)closedir(listing);
    return rmdir(path);
}

static inline int leave_scratch(void **state)
{
    return chdir("/") == 0 ? remove_tree(*state) : -1;
}

static inline bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* The start of a file. Valid until the next call. */
static inline const char *contents(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "rb");
    require(file, "cannot read %s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    return text;
}

/* Stands in for a full disk. Returns the limit before. Lift it before asserting anything, since
 * cmocka's own output may be going to a file. */
static inline rlim_t limit_file_size(rlim_t bytes)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    const struct rlimit lower = {bytes, limit.rlim_max};
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &lower), 0);
    return limit.rlim_cur;
}

#endif
