#include "scenario/syntax.h"

#include <string.h>

static const char *line_start(const char *text, size_t line)
{
    for (; line > 0 && *text; text++)
        if (*text == '\n') line--;
    return text;
}

/* As in "size: [1, 2] mm". */
static bool has_text_after_list(const char *line)
{
    const char *end = line + strcspn(line, "#\n");
    const char *bracket = NULL;
    for (const char *at = line; at < end; at++)
        if (*at == ']') bracket = at;
    if (!bracket) return false;
    const char *next = bracket + 1 + strspn(bracket + 1, " \t");
    return next < end && !strchr(",}:", *next) && memchr(line, '[', (size_t)(bracket - line));
}

/* The cause and the fix for a slip that shows on the line itself, or NULL. */
static const char *common_slip(const char *line)
{
    line += strspn(line, " ");
    if (*line == '\t') return "this line is indented with a tab; YAML needs spaces";
    if (strncmp(line, "```", 3) == 0)
        return "this line is a Markdown fence, not YAML; remove the lines that start with ```";
    if (has_text_after_list(line))
        return "there is text after the \"]\"; put a comma before another key, and a unit on each "
               "item, as in [1 mm, 2 mm]";
    return NULL;
}

static const char *general_advice(const char *context)
{
    if (strstr(context, "flow")) return "check the commas and brackets";
    if (strstr(context, "quoted")) return "check the quotation marks";
    return "check the indentation, and that each key is followed by a colon and a space";
}

void tela_syntax_explain(const yaml_parser_t *parser, const char *text, tela_origin start,
                         tela_error *error)
{
    const char *context = parser->context ? parser->context : "";
    /* A missing colon is noticed only on a later line. */
    size_t line =
        (strstr(context, "simple key") ? parser->context_mark : parser->problem_mark).line;
    const char *slip = common_slip(line_start(text, line));
    if (parser->error == YAML_READER_ERROR) {
        line = 0;
        for (size_t i = 0; i < parser->problem_offset; i++) line += text[i] == '\n';
        tela_error_format(error, "this is not plain text (%s); save it as UTF-8 text",
                          parser->problem);
    } else if (slip) {
        tela_error_format(error, "%s", slip);
    } else {
        /* So is an open bracket, but the fault may be on either line, so name both. */
        tela_phrase opened = {""};
        if (*context && start.line > 0 && parser->context_mark.line != line)
            tela_phrase_add(&opened, " %s from line %d", context,
                            tela_origin_of_line(start, parser->context_mark.line).line);
        tela_error_format(error, "not valid YAML: %s%s; %s", parser->problem, opened.text,
                          general_advice(context));
    }
    tela_error_locate(error, tela_origin_of_line(start, line));
}
