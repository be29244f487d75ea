#include "formats/heading.h"

#include <math.h>
#include <string.h>

#include "scenario/spelling.h"
#include "scenario/units.h"

#define GAPS " \t\n_.,/()[]"

enum { LONGEST_ENDING = 64, LONGEST_HEADING = 256 }; /* in which a unit is looked for */

static tela_phrase in_lower_case(tela_phrase text)
{
    for (char *at = text.text; *at; at++) *at = tela_lower(*at);
    return text;
}

static bool is_unit(const char *text)
{
    tela_si_unit unit;
    return text[strspn(text, " ")] && tela_unit_read(text, &unit);
}

static bool opens_bracket(char c)
{
    return c == '(' || c == '[';
}

/* Where the bracket at `mark` closes, or else the end. */
static const char *closing(const char *mark)
{
    int depth = 0;
    for (; *mark; mark++)
        if ((depth += opens_bracket(*mark) - (*mark == ')' || *mark == ']')) == 0) break;
    return mark;
}

/* What a bracket holds, or all that follows another mark. A name in code cannot have a "/", so it
 * has "_", "_per_" or R's "." for that, and in words a space. */
static tela_phrase ending(const char *mark)
{
    tela_phrase unit = {""};
    if (strnlen(mark, LONGEST_ENDING) == LONGEST_ENDING) return unit;
    const char *end = opens_bracket(*mark) ? closing(mark) : mark + strlen(mark);
    while (end > mark && strchr("_.", end[-1])) end--;
    const char gap = (char)(strchr(" .", *mark) && !strchr(mark, '/') ? *mark : '_');
    char *to = unit.text;
    for (const char *at = mark + 1; at < end; at++) {
        const bool per = at[-1] == gap && strncmp(at, "per", strlen("per")) == 0 && at[3] == gap;
        if (per && to > unit.text) to--;
        if (per) at += strlen("per");
        *to++ = (char)(*at == gap ? '/' : *at);
    }
    return unit;
}

/* The next mark, from `mark` on, that a unit follows; or the end. Where there are brackets, only
 * they hold units. */
static const char *next_unit(const char *heading, const char *mark)
{
    const char *first = heading + strcspn(heading, GAPS);
    const bool is_bracketed = strpbrk(heading, "([");
    for (; *(mark += strcspn(mark, GAPS)); mark++) {
        if (is_bracketed != opens_bracket(*mark) || (*mark == '/' && mark != first)) continue;
        if (mark[1] == '.' || mark[1] == '_') continue; /* R's "Time..h." */
        const tela_phrase unit = ending(mark);
        if (is_unit(unit.text) || is_unit(in_lower_case(unit).text)) break;
    }
    return mark;
}

static const char *unit_mark(const char *heading)
{
    return next_unit(heading, strnlen(heading, LONGEST_HEADING) < LONGEST_HEADING ? heading : "");
}

static tela_phrase unit_at(const char *heading, const char *mark)
{
    if (!*mark) return (tela_phrase){""};
    const tela_phrase typed = ending(mark), lower = in_lower_case(typed);
    const bool in_capitals = !strpbrk(heading, "abcdefghijklmnopqrstuvwxyz");
    return (in_capitals || !is_unit(typed.text)) && is_unit(lower.text) ? lower : typed;
}

tela_phrase tela_heading_unit(const char *heading)
{
    return unit_at(heading, unit_mark(heading));
}

/* Tools that part words at capitals make "flow_m_l_s" of "flow_mL_s", which is not in litres. */
static bool follows_prefix(const char *heading, const char *mark)
{
    if (opens_bracket(*mark) || mark - heading < 3 || !strchr(GAPS, mark[-2])) return false;
    tela_phrase joined = {""};
    tela_phrase_add(&joined, "%c%s", mark[-1], ending(mark).text);
    return tela_is_letter(mark[-1]) && is_unit(in_lower_case(joined).text);
}

/* The longest ending may start too soon, as in "IFN_g_ng_ml". But the last word of one, as the "s"
 * of "flow_mL_s", is no unit of the column. */
double tela_heading_size(const char *heading, const char *unit)
{
    const char *first = unit_mark(heading);
    for (const char *mark = first; *mark; mark = next_unit(heading, mark + 1)) {
        const tela_phrase typed = ending(mark);
        const tela_phrase forms[] = {unit_at(heading, mark), typed, in_lower_case(typed)};
        if (mark != first && !opens_bracket(*mark) && !strchr(forms[0].text, '/')) break;
        if (follows_prefix(heading, mark)) break;
        for (int i = 0; i < TELA_COUNT(forms); i++) {
            const double size = tela_unit_convert(1, forms[i].text, unit);
            if (!isnan(size)) return size;
        }
        if (opens_bracket(*mark)) mark = closing(mark) - 1;
    }
    return NAN;
}

bool tela_heading_may_have_unit(const char *heading)
{
    if (strpbrk(heading, "([/")) return true;
    for (const char *at = heading + strcspn(heading, GAPS); *(at += strspn(at, GAPS));) {
        const size_t length = strcspn(at, GAPS);
        if (length > 1 && is_unit(in_lower_case(tela_excerpt(at, length)).text)) return true;
        at += length;
    }
    return *unit_mark(heading);
}

/* The next character as it is compared: "_" for a gap between words, and 0 at the end. */
static char fold(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && strchr(GAPS, **at)) (*at)++;
    if (*at == end) return '\0';
    if (*at > start) return '_';
    const bool micro = strncmp(*at, "\u00B5", 2) == 0 || strncmp(*at, "\u03BC", 2) == 0;
    *at += micro ? 2 : 1;
    return (char)(micro ? 'u' : tela_lower(*start));
}

static bool match(const char *one, const char *one_end, const char *other)
{
    const char *other_end = other + strlen(other);
    for (;;) {
        const char next = fold(&one, one_end);
        if (next != fold(&other, other_end)) return false;
        if (!next) return true;
    }
}

bool tela_headings_match(const char *one, const char *other)
{
    return match(one, one + strlen(one), other);
}

bool tela_heading_names(const char *heading, const char *name)
{
    /* Looking for a unit is slow, and a table may have thousands of columns. */
    if (tela_lower(*heading) != tela_lower(*name)) return false;
    const char *end = unit_mark(heading);
    if (!*end || (opens_bracket(*end) && *closing(end) && closing(end)[1])) return false;
    const size_t in = strlen(" in"); /* "Time in hours" */
    if ((size_t)(end - heading) > in && strchr(" _", *(end - in)) && match(end - in + 1, end, "in"))
        end -= in;
    return match(heading, end, name);
}

bool tela_heading_starts(const char *heading, const char *word)
{
    return match(heading, heading + strcspn(heading, GAPS), word);
}
