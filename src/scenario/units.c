#include "scenario/units.h"

#include <math.h>
#include <string.h>

#include "core/number.h"
#include "scenario/spelling.h"

enum { METRE, KILOGRAM, SECOND, AMPERE, KELVIN, MOLE, BYTE, ACTIVITY };
_Static_assert(ACTIVITY + 1 == TELA_SI_BASES, "a power for each");

typedef struct {
    const char *symbols; /* apart by spaces; case matters */
    const char *words;   /* the same, in any case, and with or without a plural s */
    bool prefixed;
    tela_si_unit unit;
} named_unit;

/* clang-format off */
static const named_unit named_units[] = {
    {"m",    "metre meter", true,  {1,             {[METRE] = 1}}},
    {"",     "micron",      false, {1e-6,          {[METRE] = 1}}},
    {"",     "inch inches", false, {0.0254,        {[METRE] = 1}}},
    {"L l",  "litre liter", true,  {1e-3,          {[METRE] = 3}}},
    {"cc",   "",            false, {1e-6,          {[METRE] = 3}}},
    {"s sec", "second sec", true,  {1,             {[SECOND] = 1}}},
    {"",     "minute min",  false, {60,            {[SECOND] = 1}}},
    {"h",    "hour hr",     false, {3600,          {[SECOND] = 1}}},
    {"d",    "day",         false, {86400,         {[SECOND] = 1}}},
    {"",     "week wk",     false, {604800,        {[SECOND] = 1}}},
    {"Hz",   "hertz",       true,  {1,             {[SECOND] = -1}}},
    {"g",    "gram",        true,  {1e-3,          {[KILOGRAM] = 1}}},
    {"mol",  "mole",        true,  {1,             {[MOLE] = 1}}},
    {"M",    "molar",       true,  {1e3,           {[METRE] = -3, [MOLE] = 1}}},
    {"IU U", "",            true,  {1,             {[ACTIVITY] = 1}}},
    {"%",    "percent",     false, {1e-2,          {0}}},
    {"",     "cell",        false, {1,             {0}}},
    {"N",    "newton",      true,  {1,             {[METRE] = 1, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"dyn",  "dyne",        false, {1e-5,          {[METRE] = 1, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"Pa",   "pascal",      true,  {1,             {[METRE] = -1, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"mmHg", "",            false, {133.322387415, {[METRE] = -1, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"",     "torr",        false, {101325.0 / 760, {[METRE] = -1, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"P",    "poise",       true,  {0.1,           {[METRE] = -1, [KILOGRAM] = 1, [SECOND] = -1}}},
    {"A",    "ampere",      true,  {1,             {[AMPERE] = 1}}},
    {"S",    "siemens",     true,  {1,             {[METRE] = -2, [KILOGRAM] = -1, [SECOND] = 3, [AMPERE] = 2}}},
    {"V",    "volt",        true,  {1,             {[METRE] = 2, [KILOGRAM] = 1, [SECOND] = -3, [AMPERE] = -1}}},
    {"F",    "farad",       true,  {1,             {[METRE] = -2, [KILOGRAM] = -1, [SECOND] = 4, [AMPERE] = 2}}},
    {"C",    "coulomb",     true,  {1,             {[SECOND] = 1, [AMPERE] = 1}}},
    {"J",    "joule",       true,  {1,             {[METRE] = 2, [KILOGRAM] = 1, [SECOND] = -2}}},
    {"Gy",   "gray",        true,  {1,             {[METRE] = 2, [SECOND] = -2}}},
    {"K",    "kelvin",      false, {1,             {[KELVIN] = 1}}},
    {"B",    "byte",        true,  {1,             {[BYTE] = 1}}},
    {"bit",  "bit",         true,  {0.125,         {[BYTE] = 1}}},
    {"KB",   "",            false, {1e3,           {[BYTE] = 1}}},
    {"KiB",  "",            false, {0x1p10,        {[BYTE] = 1}}},
    {"MiB",  "",            false, {0x1p20,        {[BYTE] = 1}}},
    {"GiB",  "",            false, {0x1p30,        {[BYTE] = 1}}},
    {"TiB",  "",            false, {0x1p40,        {[BYTE] = 1}}},
};

static const struct {
    const char *symbol, *word;
    double scale;
} prefixes[] = {
    {"", "", 1},          {"f", "femto", 1e-15}, {"p", "pico", 1e-12}, {"n", "nano", 1e-9},
    {"u", "micro", 1e-6}, {"\u00B5", "micro", 1e-6}, {"\u03BC", "micro", 1e-6},
    {"m", "milli", 1e-3}, {"c", "centi", 1e-2},  {"d", "deci", 1e-1},  {"h", "hecto", 1e2},
    {"k", "kilo", 1e3},   {"M", "mega", 1e6},    {"G", "giga", 1e9},   {"T", "tera", 1e12},
};

/* Each is a unit on paper, but far more likely a slip, and one that no dimension would catch. */
typedef struct {
    const char *typed, *likely, *literal;
} doubtful_unit;

static const doubtful_unit doubtful_units[] = {
    {"Mm", "mm", "megametre"},    {"ML", "mL", "megalitre"},  {"Ml", "mL", "megalitre"},
    {"Mg", "mg", "megagram"},     {"Ms", "ms", "megasecond"}, {"MM", "mM", "megamolar"},
    {"MV", "mV", "megavolt"},     {"MS", "mS", "megasiemens"}, {"mB", "MB", "millibyte"},
    {"Mmol", "mmol", "megamole"}, {"hs", "h", "hectosecond"}, {"ds", "d", "decisecond"},
};

static const tela_dimension dimensions[] = {
    {"number", ""},                  {"length", "mm"},
    {"area", "mm^2"},                {"volume", "mm^3"},
    {"time", "h"},                   {"rate", "/h"},
    {"speed", "um/h"},               {"diffusion coefficient", "um^2/min"},
    {"volume per time", "nL/h"},     {"number per area", "/mm^2"},
    {"number per volume", "/mm^3"},  {"rate per volume", "/mm^3/h"},
    {"mass", "g"},                   {"mass per volume", "pg/mL"},
    {"molar concentration", "mM"},   {"pressure", "mmHg"},
    {"viscosity", "mPa*s"},          {"conductivity", "S/m"},
    {"resistance to flow", "mmHg*s/mL"}, {"compliance", "mL/mmHg"},
    {"voltage", "mV"},               {"current", "pA"},
    {"conductance", "nS"},           {"capacitance", "pF"},
    {"capacitance per area", "uF/cm^2"}, {"current per capacitance", "A/F"},
    {"current per area", "uA/cm^2"}, {"current per volume", "uA/cm^3"},
    {"number per length", "/mm"},    {"temperature", "K"},
    {"pressure per time", "mmHg/s"}, {"concentration per time", "mM/s"},
    {"dose", "Gy"},                  {"number per dose", "/Gy"},
    {"number per squared dose", "/Gy^2"},
    {"amount of substance", "pmol"}, {"mass per time", "pg/h"},
    {"activity", "IU"},              {"activity per volume", "IU/mL"},
    {"memory", "GB"},                {"bandwidth", "GB/s"},
};
/* clang-format on */

static const char unnamed[] = "quantity";

/* ---- One name, such as "um" or "millilitres" ---- */

static bool same_text(const char *typed, const char *known, size_t length, bool any_case)
{
    for (size_t i = 0; i < length; i++)
        if ((any_case ? tela_lower(typed[i]) : typed[i]) != known[i]) return false;
    return true;
}

/* Whether `typed` is `prefix` and then one of `names`. */
static bool spells(const char *typed, size_t length, const char *prefix, const char *names,
                   bool words)
{
    const size_t skipped = strlen(prefix);
    if (length <= skipped || !same_text(typed, prefix, skipped, words)) return false;
    typed += skipped;
    length -= skipped;
    const bool plural = words && tela_lower(typed[length - 1]) == 's';
    while (*names) {
        const size_t size = strcspn(names, " ");
        const bool fits = length == size || (plural && length == size + 1);
        if (fits && same_text(typed, names, size, words)) return true;
        names += size + strspn(names + size, " ");
    }
    return false;
}

static const doubtful_unit *find_doubtful(const char *name, size_t length)
{
    for (int i = 0; i < TELA_COUNT(doubtful_units); i++)
        if (spells(name, length, "", doubtful_units[i].typed, false)) return &doubtful_units[i];
    return NULL;
}

static bool find_unit(const char *name, size_t length, tela_si_unit *unit)
{
    if (find_doubtful(name, length)) return false;
    for (int prefix = 0; prefix < TELA_COUNT(prefixes); prefix++) {
        for (int i = 0; i < TELA_COUNT(named_units); i++) {
            const named_unit *row = &named_units[i];
            if (prefix > 0 && !row->prefixed) continue;
            if (spells(name, length, prefixes[prefix].symbol, row->symbols, false) ||
                spells(name, length, prefixes[prefix].word, row->words, true)) {
                *unit = row->unit;
                unit->scale *= prefixes[prefix].scale;
                return true;
            }
        }
    }
    return false;
}

/* ---- Products, quotients and powers ---- */

typedef struct {
    const char *at;
    size_t unknown; /* the length of the name at `at`, if that is what stopped the reading */
} unit_reader;

static bool skip(unit_reader *reader, const char *token)
{
    if (strncmp(reader->at, token, strlen(token)) != 0) return false;
    reader->at += strlen(token);
    return true;
}

static void skip_spaces(unit_reader *reader)
{
    reader->at += strspn(reader->at, " \t");
}

static bool read_name(unit_reader *reader, tela_si_unit *unit)
{
    unit_reader end = *reader;
    if (skip(&end, "mm Hg")) {
        *reader = end;
        return find_unit("mmHg", strlen("mmHg"), unit);
    }
    if (!skip(&end, "\u00B5") && !skip(&end, "\u03BC")) (void)skip(&end, "%");
    while (tela_is_letter(*end.at)) end.at++;
    const size_t length = (size_t)(end.at - reader->at);
    if (!find_unit(reader->at, length, unit)) {
        reader->unknown = length;
        return false;
    }
    *reader = end;
    return true;
}

/* "square" or "cubic", before a name. */
static int read_adjective(unit_reader *reader)
{
    if (skip(reader, "square ") || skip(reader, "sq ")) return 2;
    return skip(reader, "cubic ") ? 3 : 1;
}

/* "^2", "**2", "2", "^(-1)", superscripts or " squared". Nothing at all is a power of one. */
static bool read_power(unit_reader *reader, int *power)
{
    static const char *const superscripts[] = {"\u00B9", "\u00B2", "\u00B3", "\u2074", "\u2075"};
    const bool marked = skip(reader, "^") || skip(reader, "**");
    const bool bracketed = marked && skip(reader, "(");
    const bool negative = skip(reader, "-") || skip(reader, "\u207B");
    int size = tela_is_digit(*reader->at) ? *reader->at++ - '0' : -1;
    if (size < 0 && skip(reader, " squared")) size = 2;
    if (size < 0 && skip(reader, " cubed")) size = 3;
    for (int i = 0; size < 0 && i < TELA_COUNT(superscripts); i++)
        if (skip(reader, superscripts[i])) size = i + 1;
    if (size < 0) {
        *power = 1;
        return !marked && !negative;
    }
    *power = negative ? -size : size;
    return size > 0 && (!bracketed || skip(reader, ")"));
}

tela_si_unit tela_unit_product(tela_si_unit unit, tela_si_unit factor, int power)
{
    unit.scale *= pow(factor.scale, power);
    for (int base = 0; base < TELA_SI_BASES; base++)
        unit.powers[base] += power * factor.powers[base];
    return unit;
}

bool tela_units_are_alike(tela_si_unit one, tela_si_unit other)
{
    return memcmp(one.powers, other.powers, sizeof one.powers) == 0;
}

/* Reads up to `end`. Operators apply from left to right, and brackets do not nest. */
static bool read_product(unit_reader *reader, char end, tela_si_unit *product)
{
    *product = (tela_si_unit){.scale = 1};
    skip_spaces(reader);
    if (reader->at[0] == '1' && reader->at[1] == '/') reader->at++;
    for (bool first = true; *reader->at != end; first = false) {
        const bool divides = skip(reader, "/") || skip(reader, "per ");
        if (!divides && !first) (void)(skip(reader, "*") || skip(reader, "\u00B7"));
        skip_spaces(reader);

        const int adjective = read_adjective(reader);
        tela_si_unit factor;
        const bool read = end == '\0' && skip(reader, "(")
                              ? read_product(reader, ')', &factor) && skip(reader, ")")
                              : read_name(reader, &factor);
        int power = 1;
        if (!read || !read_power(reader, &power)) return false;
        *product = tela_unit_product(*product, factor, adjective * (divides ? -power : power));
        skip_spaces(reader);
    }
    return isnormal(product->scale);
}

bool tela_unit_read(const char *text, tela_si_unit *unit)
{
    return read_product(&(unit_reader){.at = text}, '\0', unit);
}

double tela_unit_convert(double value, const char *from, const char *to)
{
    tela_si_unit source;
    tela_si_unit target;
    if (!tela_unit_read(from, &source) || !tela_unit_read(to, &target)) return NAN;
    if (!tela_units_are_alike(source, target)) return NAN;
    return tela_number_round(value * (source.scale / target.scale), TELA_QUANTITY_DIGITS);
}

const tela_dimension *tela_dimension_of(tela_si_unit unit)
{
    tela_si_unit usual;
    for (int i = 0; i < TELA_COUNT(dimensions); i++)
        if (tela_unit_read(dimensions[i].unit, &usual) && tela_units_are_alike(unit, usual))
            return &dimensions[i];
    return NULL;
}

tela_dimension tela_unit_dimension(const char *unit)
{
    tela_si_unit read;
    const tela_dimension *named = tela_unit_read(unit, &read) ? tela_dimension_of(read) : NULL;
    return named ? *named : (tela_dimension){unnamed, unit};
}

/* ---- A number with its unit ---- */

static const char *split_quantity(const char *text, double *number)
{
    const char *unit = tela_number_read(text + strspn(text, " \t"), number);
    return unit ? unit + strspn(unit, " \t") : NULL;
}

const char *tela_quantity_unit(const char *text)
{
    double number = 0;
    return split_quantity(text, &number);
}

static void explain_name(const char *quoted, const char *name, size_t length, tela_error *error)
{
    const doubtful_unit *doubt = find_doubtful(name, length);
    if (doubt)
        tela_error_format(error, "%s has the doubtful unit \"%s\" (write \"%s\", or else \"%s\")",
                          quoted, doubt->typed, doubt->likely, doubt->literal);
    else
        tela_error_format(error, "%s has the unknown unit \"%s\"", quoted,
                          tela_excerpt(name, length).text);
}

/* Says why `typed`, the unit in `text`, did not convert. */
static void explain_unit(const char *text, const char *typed, tela_error *error)
{
    const tela_phrase quoted = tela_quote(text);
    unit_reader reader = {.at = typed};
    tela_si_unit unit;
    if (*typed == '\0') {
        tela_error_format(error, "%s has no unit", quoted.text);
    } else if (read_product(&reader, '\0', &unit)) {
        const tela_dimension dimension = tela_unit_dimension(typed);
        if (strcmp(dimension.name, unnamed) == 0)
            tela_error_format(error, "%s has the wrong kind of unit", quoted.text);
        else
            tela_error_format(error, "%s is in units of %s", quoted.text, dimension.name);
    } else if (typed[0] == ',' && tela_is_digit(typed[1])) {
        tela_error_format(error, "%s has a decimal comma or a thousands separator", quoted.text);
    } else if (reader.unknown > 0 && typed[0] != 'x') { /* "0x1F" and "2x10^3" have no unit */
        explain_name(quoted.text, reader.at, reader.unknown, error);
    } else {
        tela_error_format(error, "%s is not one decimal number with at most one unit", quoted.text);
    }
}

tela_status tela_quantity_read(const char *text, const char *unit, double *value, tela_error *error)
{
    double number = 0;
    const char *typed = split_quantity(text, &number);
    if (!typed)
        return tela_fail(error, TELA_BAD_INPUT, "%s is not a number", tela_quote(text).text);

    const double converted = number == 0 && !*typed ? 0 : tela_unit_convert(number, typed, unit);
    if (isnan(converted)) {
        explain_unit(text, typed, error);
        return TELA_BAD_INPUT;
    }
    if (isinf(converted))
        return tela_fail(error, TELA_BAD_INPUT, "%s is too large", tela_quote(text).text);
    *value = converted == 0 ? 0 : converted; /* never -0, whose bits differ */
    return TELA_OK;
}
