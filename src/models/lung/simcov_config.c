/* The syntax of SIMCoV's two kinds of config file, and its options as overrides. */
#include <string.h>

#include "models/lung/params.h"
#include "models/lung/simcov_options.h"
#include "scenario/spelling.h"

#define SPACE " \t\n\v\f"

typedef struct {
    const char *value; /* NULL for a name alone */
    int line;          /* 0 if it was not given */
} given_option;

typedef struct {
    tela_import *import;
    simcov_program program;
    given_option given[SIMCOV_MOST_OPTIONS];
    int given_count;
} config_reader;

static char *trim(char *text)
{
    text += strspn(text, SPACE);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACE, text[length - 1])) length--;
    text[length] = '\0';
    return text;
}

/* NULL if nothing is there, which is not the same as "" in quotes. */
static const char *value_in(char *text)
{
    text = trim(text);
    const size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return length > 0 ? text : NULL;
    text[length - 1] = '\0';
    return trim(text + 1);
}

/* ---- What both files share ---- */

static given_option *given_as(config_reader *reader, const char *name)
{
    return &reader->given[simcov_find(reader->program, name) - simcov_options];
}

static bool starts_an_option(simcov_program program, const char *text)
{
    for (int i = 0; i < simcov_option_count; i++) {
        const char *name = simcov_options[i].names[program];
        if (name && strncmp(name, text, strlen(text)) == 0) return true;
    }
    return false;
}

static tela_status skip_unknown(const config_reader *reader, const char *name)
{
    tela_phrase advice = {""};
    const char *nearest = simcov_nearest(reader->program, name);
    if (name[0] == '#')
        tela_phrase_add(&advice, "; a comment starts with \";\"");
    else if (reader->program == SIMCOV_CPU && strpbrk(name, " \t:"))
        tela_phrase_add(&advice, "; write \"name = value\"");
    else if (nearest)
        tela_phrase_add(&advice, "; did you mean \"%s\"?", nearest);
    return tela_import_warn(reader->import, "skipping the unknown option %s%s",
                            tela_quote(name).text, advice.text);
}

/* `ends_file` says that not even a line's end follows the name. */
static tela_status note(config_reader *reader, const char *name, const char *value, bool ends_file)
{
    tela_import *import = reader->import;
    const simcov_option *option = simcov_find(reader->program, name);
    if (!option && ends_file && starts_an_option(reader->program, name))
        return tela_import_fail(import,
                                "the file ends in the middle of a name, %s; was it cut short?",
                                tela_quote(name).text);
    if (!option) return skip_unknown(reader, name);
    reader->given_count++;
    given_option *given = &reader->given[option - simcov_options];
    if (given->line > 0 && option->kind != OPTION_IDLE)
        return tela_import_warn(import,
                                "skipping %s, since it was given on line %d and the first counts",
                                name, given->line);
    *given = (given_option){value, import->origin.line};
    return TELA_OK;
}

/* The file's default size gives way to a lung model's without the warning that a given one gets. */
static bool has_only_a_models_size(config_reader *reader)
{
    for (int i = 0; i < simcov_option_count; i++) {
        const char *key = simcov_options[i].key;
        if (reader->given[i].line > 0 && key && strstr(key, "tissue.size")) return false;
    }
    const char *model =
        given_as(reader, reader->program == SIMCOV_CPU ? "lung-model" : "lungModel")->value;
    return model && *model && strcmp(model, "none") != 0;
}

static tela_status translate_all(config_reader *reader, const char *example)
{
    tela_import *import = reader->import;
    import->origin.line = 0;
    if (reader->given_count == 0)
        return tela_import_fail(
            import, "none of SIMCoV's options is here; expected lines such as \"%s\"", example);
    if (has_only_a_models_size(reader)) TELA_TRY(tela_import_text(import, "tissue.size", "auto"));
    for (int i = 0; i < simcov_option_count; i++) {
        const simcov_option *option = &simcov_options[i];
        if (reader->given[i].line == 0) continue;
        import->origin.line = reader->given[i].line;
        import->origin.name = option->names[reader->program];
        if (option->kind == OPTION_RENAMED && given_as(reader, "virion-clearance")->line > 0)
            TELA_TRY(tela_import_warn(import, "skipped, since virion-clearance takes its place"));
        else
            TELA_TRY(simcov_translate(import, option, reader->given[i].value));
    }
    return TELA_OK;
}

/* Whether some line is `prefix`, one of the program's names, and then one of `marks`. */
static bool has_option(const char *text, simcov_program program, const char *prefix,
                       const char *marks)
{
    for (; *(text += strspn(text, SPACE)); text += strcspn(text, "\n")) {
        if (strncmp(text, prefix, strlen(prefix)) != 0) continue;
        const char *name = text + strlen(prefix);
        const size_t length = strcspn(name, SPACE "=");
        const char next = name[length + strspn(name + length, " \t")];
        if (simcov_find(program, tela_excerpt(name, length).text) &&
            (!marks || (next && strchr(marks, next))))
            return true;
    }
    return false;
}

/* ---- FILE.config: lines of "name = value" ---- */

static tela_status read_line(config_reader *reader, char *line, bool ends_file,
                             const char **section)
{
    line = trim(line);
    if (!*line || *line == ';') return TELA_OK;
    if (*line == '[' && line[strlen(line) - 1] == ']') {
        *section = tela_edit_distance(line, "[default]") == 0 ? NULL : line;
        return TELA_OK;
    }
    char *equals = strchr(line, '=');
    if (equals) *equals = '\0';
    const char *name = trim(line);
    if (*section)
        return tela_import_warn(reader->import, "skipping %s, since it is under the section %s",
                                tela_quote(name).text, tela_quote(*section).text);
    const char *value = equals ? value_in(equals + 1) : NULL;
    const simcov_option *option = simcov_find(SIMCOV_CPU, name);
    /* A flag is true alone, but one with "=" has lost its value. */
    if (equals && !value && option && option->kind == OPTION_FLAG) value = "";
    return note(reader, name, value, ends_file && !equals);
}

static tela_status read_config(tela_import *import, char *text)
{
    config_reader reader = {import, SIMCOV_CPU};
    const char *section = NULL;
    for (char *line = text; line;) {
        char *end = strchr(line, '\n');
        if (end) *end = '\0';
        import->origin.line++;
        TELA_TRY(read_line(&reader, line, !end, &section));
        line = end ? end + 1 : NULL;
    }
    return translate_all(&reader, "timesteps = 33120");
}

static bool is_config(const char *text)
{
    return has_option(text, SIMCOV_CPU, "", "=");
}

/* ---- FILE.conf: pairs of "--name value", however they fall on lines ---- */

static void blank_comments(char *text)
{
    for (; *(text += strspn(text, SPACE)); text += strcspn(text, "\n"))
        if (*text == '#' || *text == ';') memset(text, ' ', strcspn(text, "\n"));
}

/* The first word of `text` that starts with a dash and is no number, or its end. */
static char *next_name(char *text)
{
    for (; *(text += strspn(text, SPACE)); text += strcspn(text, SPACE))
        if (text[0] == '-' && (text[1] == '-' || !text[1])) break;
    return text;
}

static int count_lines(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++) count += *from == '\n';
    return count;
}

static tela_status read_conf(tela_import *import, char *text)
{
    config_reader reader = {import, SIMCOV_GPU};
    blank_comments(text);
    char *pair = next_name(text);
    const char *first = text + strspn(text, SPACE);
    import->origin.line = 1 + count_lines(text, first);
    if (first < pair)
        return tela_import_fail(import, "expected \"--name value\", not %s",
                                tela_quote(tela_excerpt(first, strcspn(first, "\n")).text).text);
    while (*pair) {
        char *name = pair + strspn(pair, "-");
        char *gap = name + strcspn(name, SPACE "=");
        char *next = next_name(gap);
        const int lines = count_lines(pair, next);
        const bool ends_file = !*gap;
        if (*next) next[-1] = '\0';
        const char *value = *gap ? value_in(gap + 1) : NULL;
        *gap = '\0';
        TELA_TRY(note(&reader, name, value, ends_file));
        import->origin.line += lines;
        pair = next;
    }
    return translate_all(&reader, "--timeSteps 33120");
}

static bool is_conf(const char *text)
{
    return has_option(text, SIMCOV_GPU, "--", NULL);
}

/* ---- Overrides ---- */

/* Tela's own keys have neither a hyphen nor a capital, so such a name was meant for SIMCoV. */
static tela_status refuse_slip(tela_import *import, const char *key)
{
    const simcov_program program = strchr(key, '-') ? SIMCOV_CPU : SIMCOV_GPU;
    const bool foreign = !strchr(key, '.') && strpbrk(key + 1, "-ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *nearest = foreign ? simcov_nearest(program, key) : NULL;
    if (!nearest) return TELA_OK;
    return tela_import_fail(import, "unknown option %s; did you mean \"%s\"?", tela_quote(key).text,
                            nearest);
}

static tela_status translate_override(tela_import *import, const tela_node *override, bool *known)
{
    const simcov_program program = simcov_find(SIMCOV_CPU, override->key) ? SIMCOV_CPU : SIMCOV_GPU;
    const simcov_option *option = simcov_find(program, override->key);
    const bool is_text = override->kind == TELA_NODE_SCALAR;
    /* Both programs have a `seed`, and Tela's `output` is a section. */
    *known = option && option->kind != OPTION_SEED && (is_text || option->kind != OPTION_FOLDER);
    if (!*known) return option ? TELA_OK : refuse_slip(import, override->key);
    import->origin.name = option->names[program];
    if (override->kind == TELA_NODE_EMPTY) return tela_import_fail(import, "the value is missing");
    if (!is_text)
        return tela_import_fail(import,
                                "cannot be %s; write the value as SIMCoV does, as in dim=200,160,1 "
                                "or infection-coords=uniform:4",
                                tela_node_phrase(override).text);
    return simcov_translate(import, option, override->text);
}

static const tela_file_form forms[] = {
    {".config",
     "{duration: 20160 min, tissue.size: [1500 um, 1500 um], infection.foci: 0,"
     " epithelium.expressing: 2286 min, t_cells.generation: 100000,"
     " virus: {infectivity: 0.02, production: 35, clearance: 0.002, diffusion: 1},"
     " output: {series: 1 min, fields: never}}",
     read_config, is_config},
    {".conf", "{tissue.size: [75 mm, 75 mm]}", read_conf, is_conf},
    {0}};

const tela_dialect lung_simcov_dialect = {"SIMCoV", forms, translate_override};
