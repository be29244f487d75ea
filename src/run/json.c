#include "run/json.h"

#include <string.h>

#include "core/text.h"
#include "formats/file.h"

static int add_piece(const char *bytes, size_t count, void *text)
{
    tela_text_add_bytes(text, bytes, count);
    return 0;
}

tela_status tela_json_text(const json_t *json, char **text, tela_error *error)
{
    tela_text lines = {0};
    if (json_dump_callback(json, add_piece, &lines, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) != 0)
        lines.failed = true;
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
