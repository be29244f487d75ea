#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

tela_status tela_path_format(tela_path *path, tela_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= (int)sizeof path->text)
        return tela_fail(error, TELA_BAD_INPUT, "the path \"%.60s...\" is too long", path->text);
    return TELA_OK;
}

void tela_file_blame(tela_error *error, const char *action, const char *path)
{
    const int code = errno;
    char reason[128];
    if (strerror_r(code, reason, sizeof reason) != 0)
        (void)snprintf(reason, sizeof reason, "error %d", code);
    tela_error_format(error, "cannot %s \"%.350s\": %s", action, path, reason);
}

bool tela_file_put(int descriptor, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) done += (size_t)written;
    }
    return true;
}

tela_status tela_file_write(const char *path, const void *bytes, size_t count, tela_error *error)
{
    tela_path partial;
    TELA_TRY(tela_path_format(&partial, error, "%s" TELA_PARTIAL, path));
    const int descriptor = open(partial.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) return tela_file_fail(error, "write", path);
    tela_status status = TELA_OK;
    if (!tela_file_put(descriptor, bytes, count)) status = tela_file_fail(error, "write", path);
    if (close(descriptor) != 0 && status == TELA_OK) status = tela_file_fail(error, "write", path);
    return tela_file_publish(partial.text, path, status, error);
}

tela_status tela_file_publish(const char *partial, const char *path, tela_status status,
                              tela_error *error)
{
    if (status == TELA_OK && rename(partial, path) != 0)
        status = tela_file_fail(error, "write", path);
    if (status != TELA_OK) (void)unlink(partial); /* the first failure is the one to report */
    return status;
}
