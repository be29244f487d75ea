#include "run/json.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "formats/file.h"
#include "scenario/json_text.h"

tela_status tela_json_text(const json_t *json, char **text, tela_error *error)
{
    tela_text lines = {0};
    tela_text_dump(&lines, json, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    tela_text_add(&lines, "\n");
    return tela_text_finish(&lines, text, error);
}

tela_status tela_json_write(const json_t *json, const char *path, tela_error *error)
{
    char *text = NULL;
    TELA_TRY(tela_json_text(json, &text, error));
    const tela_status status = tela_file_write(path, text, strlen(text), error);
    tela_free(text);
    return status;
}

json_t *tela_json_string_from(tela_text *text)
{
    json_t *string = text->failed ? NULL : json_string(text->data ? text->data : "");
    tela_text_free(text);
    return string;
}

/* Jansson does not say when it has run out of memory, so these ask errno. */

json_t *tela_json_string_or_null(const char *text)
{
    errno = 0;
    json_t *string = json_string(text);
    return string || errno == ENOMEM ? string : json_null();
}

tela_status tela_json_parse(const char *bytes, size_t count, json_t **json, tela_error *error)
{
    errno = 0;
    *json = json_loadb(bytes, count, 0, NULL);
    return *json || errno != ENOMEM ? TELA_OK : tela_out_of_memory(error, "reading JSON");
}

tela_status tela_json_read(const char *path, json_t **json, tela_error *error)
{
    *json = NULL;
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) return TELA_OK;
    tela_text bytes = {0};
    tela_status status = tela_file_text(path, &bytes, error);
    if (status == TELA_OK) status = tela_json_parse(bytes.data, bytes.length, json, error);
    tela_text_free(&bytes);
    return status;
}
