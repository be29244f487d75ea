/* A small model with every kind of key, and short ways to try a scenario on it. */
#ifndef TELA_TESTS_SCENARIO_FIXTURE_H
#define TELA_TESTS_SCENARIO_FIXTURE_H

#include "check.h"
#include "scenario/scenario.h"

typedef struct {
    double speed, decay;
    tela_range life;
} toy_cell;

typedef struct {
    const char *name;
    double pressure;
} toy_inlet;

enum { MEDIUM_AIR, MEDIUM_BLOOD };

typedef struct {
    struct toy_world {
        tela_vector size, origin;
        double share, offset;
        int64_t layers;
        int medium;
    } world;
    struct toy_cells {
        toy_cell plain, fast, slow;
    } cells;
    tela_list regions, inlets; /* of toy_inlet */
} toy_params;

enum { ACT_INJURE, ACT_INFECT };

extern const tela_schema toy_schema, wound_schema;

/* Overrides, each "key=value". */
#define SETS(...) ((const char *const[]){__VA_ARGS__, NULL})

tela_status assign(tela_scenario *scenario, const char *assignment, tela_error *error);

/* Reads `yaml` as the file "a.yaml", and then `sets`, which may be NULL. */
tela_status try_config(const tela_schema *schema, const char *yaml, const char *const *sets,
                       tela_config **config, tela_error *error);

/* The same for the toy, which must accept it. Line 1 names the model, so `yaml` starts on line 2.
 */
tela_config *toy(const char *yaml, const char *const *sets);

static inline const toy_params *params_of(const tela_config *config)
{
    return config->params;
}

typedef struct {
    const char *yaml;    /* from line 2 */
    const char *message; /* how it starts */
    const char *set;     /* may be NULL */
} refusal;

#define assert_refusals(rows) check_refusals((rows), TELA_COUNT(rows))
void check_refusals(const refusal *rows, int count);

#define assert_has(text, words) \
    require(strstr((text), (words)), "no \"%s\" in: %s", (words), (text))
#define assert_exactly(value, expected) assert_near((value), (expected), 0)

void assert_vector(tela_vector vector, int count, double x, double y, double z);

/* Every value of the two, bit for bit. */
void assert_same_config(const tela_config *a, const tela_config *b);

/* The caller frees it. */
char *written(const tela_config *config);

/* Writing it and reading it back gives the same config, and then the same text. */
void assert_round_trip(const tela_config *config);

/* SplitMix64, so that a seed gives the same cases everywhere. */
uint64_t next_random(uint64_t *state);

static inline int random_below(uint64_t *state, int count)
{
    return (int)(next_random(state) % (uint64_t)count);
}

#define PICK(state, array) ((array)[random_below((state), TELA_COUNT(array))])

#endif
