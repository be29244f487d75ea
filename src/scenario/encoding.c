#include "scenario/encoding.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD, BYTE_ORDER_MARK = 0xFEFF, LAST_CHARACTER = 0x10FFFF };

static bool is_surrogate(uint32_t code)
{
    return code >= 0xD800 && code <= 0xDFFF;
}

/* How many bytes follow the first in the UTF-8 for `code`. */
static unsigned trailing_bytes(uint32_t code)
{
    return (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));
}

uint32_t tela_utf8_next(const char **at, const char *end)
{
    const uint32_t first = (unsigned char)*(*at)++;
    const unsigned more = (unsigned)((first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0));
    if (more == 0 || first >= 0xF8 || (size_t)(end - *at) < more) return first;
    uint32_t code = first & (0x3FU >> more);
    for (unsigned i = 0; i < more; i++) {
        const uint32_t byte = (unsigned char)(*at)[i];
        if ((byte & 0xC0U) != 0x80U) return first;
        code = code << 6U | (byte & 0x3FU);
    }
    if (trailing_bytes(code) != more || is_surrogate(code) || code > LAST_CHARACTER) return first;
    *at += more;
    return code;
}

static uint32_t utf16_unit(const char *at, bool big_endian)
{
    return (uint32_t)(unsigned char)at[big_endian ? 0 : 1] << 8U |
           (unsigned char)at[big_endian ? 1 : 0];
}

static uint32_t utf16_next(const char **at, const char *end, bool big_endian)
{
    if (end - *at < 2) {
        *at = end;
        return REPLACEMENT;
    }
    const uint32_t high = utf16_unit(*at, big_endian);
    *at += 2;
    if (!is_surrogate(high)) return high;
    const uint32_t low = end - *at >= 2 ? utf16_unit(*at, big_endian) : 0;
    if (high >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) return REPLACEMENT;
    *at += 2;
    return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

static void add_utf8(tela_text *text, uint32_t code)
{
    static const unsigned char marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    const unsigned more = trailing_bytes(code);
    unsigned char bytes[4];
    for (unsigned i = more; i > 0; i--, code >>= 6U)
        bytes[i] = (unsigned char)(0x80U | (code & 0x3FU));
    bytes[0] = (unsigned char)(marks[more] | code);
    tela_text_add_bytes(text, bytes, more + 1);
}

static bool is_invisible(uint32_t code)
{
    return code == BYTE_ORDER_MARK || code == 0x2060 || (code >= 0x200B && code <= 0x200F);
}

static uint32_t plain_form(uint32_t code)
{
    if (code == '\r') return '\n';
    if (code == 0xA0 || code == 0x202F || (code >= 0x2000 && code <= 0x200A)) return ' ';
    if (code == 0x2028 || code == 0x2029) return ' '; /* libyaml would count them as lines */
    if (code == 0x96) return 0x2013;                  /* the en dash of Windows-1252 */
    if (code == 0x2212) return '-';
    /* Windows keeps other dashes and quotation marks here, which do no harm in a comment. */
    if (code >= 0x80 && code < 0xA0) return REPLACEMENT;
    return code;
}

/* YAML allows tabs on a line that is blank or only a comment, but libyaml does not. */
static void blank_idle_tabs(char *line)
{
    while (*line) {
        const size_t indent = strspn(line, " \t");
        if (!line[indent] || line[indent] == '\n' || line[indent] == '#') memset(line, ' ', indent);
        line += strcspn(line, "\n");
        if (*line) line++;
    }
}

void tela_text_add_clean(tela_text *text, const char *bytes, size_t count)
{
    const bool big_endian = count >= 2 && utf16_unit(bytes, true) == BYTE_ORDER_MARK;
    const bool utf16 = big_endian || (count >= 2 && utf16_unit(bytes, false) == BYTE_ORDER_MARK);
    const char *end = bytes + count;
    const size_t start = text->length;
    uint32_t previous = 0;
    tela_text_add(text, "");
    while (bytes < end) {
        const uint32_t code =
            utf16 ? utf16_next(&bytes, end, big_endian) : tela_utf8_next(&bytes, end);
        const bool ends_crlf = previous == '\r' && code == '\n';
        if (!ends_crlf && !is_invisible(code)) add_utf8(text, plain_form(code));
        previous = code;
    }
    if (!text->failed) blank_idle_tabs(text->data + start);
}

tela_status tela_text_clean(tela_text *text, const char *what, tela_error *error)
{
    tela_text clean = {.failed = text->failed};
    tela_text_add_clean(&clean, text->data ? text->data : "", text->length);
    tela_text_free(text);
    *text = clean;
    return clean.failed ? tela_out_of_memory(error, what) : TELA_OK;
}
