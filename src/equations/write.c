/* A step as C. Terms are numbered as they are written, so equal steps give equal text. */
#include <stdlib.h>
#include <string.h>

#include "core/maths.h"
#include "equations/operations.h"
#include "equations/stepper.h"

enum { MOST_WAVES = 4 };

typedef struct {
    const tela_stepper *stepper;
    tela_text *code;
    int32_t *numbers; /* by term, from 1; 0 until it is written */
} writer;

/* In hexadecimal, which is exact and has no decimal point for a locale to change. */
static void write_number(tela_text *code, double number)
{
    int exponent = 0;
    const long long digits =
        isfinite(number) ? (long long)ldexp(frexp(fabs(number), &exponent), 53) : 0;
    const char *sign = number < 0 ? "-" : "";
    if (isfinite(number))
        tela_text_format(code, "tela_all((tela_real)%s0x%llxp%d)", sign, digits, exponent - 53);
    else
        tela_text_format(code, "tela_all(%sTELA_REAL_%s)", sign,
                         isnan(number) ? "NAN" : "INFINITY");
}

static void write_input(const writer *to, int index)
{
    const tela_step_shape shape = to->stepper->shape;
    const int plane = index - 2, column = plane - shape.planes, constant = column - shape.columns;
    if (plane < 0)
        tela_text_add(to->code, index == 0 ? "voltage" : "tela_all(time)");
    else if (column < 0)
        tela_text_format(to->code, "tela_reals_at(planes + %d * planes_apart)", plane);
    else if (constant < 0)
        tela_text_format(to->code, "tela_reals_at(columns + %d * columns_apart)", column);
    else
        tela_text_format(to->code, "tela_all(constants[%d])", constant);
}

/* Writes a sum or a difference of which one side is a product, or returns false. */
static bool write_fused(const writer *to, const tela_operation *made, const int32_t *inputs)
{
    if (made->op != TELA_OP_ADD && made->op != TELA_OP_SUBTRACT) return false;
    for (int side = 1; side >= 0; side--) {
        const tela_operation *product = &to->stepper->graph.terms.at[made->of[side]];
        if (product->op != TELA_OP_MULTIPLY || inputs[made->of[side]] > 0) continue;
        const char *own = made->op == TELA_OP_SUBTRACT && side == 1 ? "-" : "",
                   *other = made->op == TELA_OP_SUBTRACT && side == 0 ? "-" : "";
        tela_text_format(to->code, "tela_real_fused(%st%d, %st%d, t%d, %st%d)", own,
                         to->numbers[made->of[side]], own, to->numbers[product->of[0]],
                         to->numbers[product->of[1]], other, to->numbers[made->of[1 - side]]);
        return true;
    }
    return false;
}

static void write_operation(const writer *to, const tela_operation *made)
{
#define TEXT(name, formula) [TELA_OP_##name] = #formula,
    static const char *const formulas[TELA_OPS] = {TELA_EACH_OPERATION(TEXT)};
#undef TEXT
    for (const char *at = formulas[made->op]; *at;) {
        const size_t word = strspn(at, "abcdefghijklmnopqrstuvwxyz_"), length = word > 0 ? word : 1;
        if (word == 1)
            tela_text_format(to->code, "t%d", to->numbers[made->of[*at - 'a']]);
        else
            tela_text_add_bytes(to->code, at, length);
        at += length;
    }
}

/* A state is stored as soon as it and the voltage's change are known, which frees its register. */
static void write_stores(const writer *to, tela_term term)
{
    const tela_terms *outputs = &to->stepper->outputs;
    const bool is_change = term == outputs->at[0];
    if (is_change)
        tela_text_format(to->code, "    const tela_truths is_sound = tela_is_sound(t%d);\n",
                         to->numbers[term]);
    for (int i = 1; i < outputs->count && to->numbers[outputs->at[0]] > 0; i++) {
        const tela_term next = outputs->at[i], before = to->stepper->inputs.at[i + 1];
        if (next != before && (is_change ? to->numbers[next] > 0 : next == term))
            tela_text_format(to->code,
                             "    tela_reals_at(planes + %d * planes_apart) = "
                             "tela_choose(is_sound, t%d, t%d);\n",
                             i - 1, to->numbers[next], to->numbers[before]);
    }
}

static bool is_slow(tela_op op)
{
    return op == TELA_OP_EXP || op == TELA_OP_LOG || op == TELA_OP_POWER;
}

/* An exponential or a logarithm is a chain longer than a processor looks ahead. So those that do
 * not wait for each other go side by side, in waves, and the rest of the step follows them. */
static tela_terms in_waves(tela_graph *graph, const tela_terms *outputs, const bool *given)
{
    const tela_terms needed = tela_needed(graph, outputs->at, outputs->count, given);
    int32_t *waves = tela_for_each_term(graph, sizeof *waves), last = 0;
    for (int64_t i = 0; waves && i < needed.count; i++) {
        const tela_term term = needed.at[i];
        const tela_operation *made = &graph->terms.at[term];
        if (given[term]) continue;
        for (int k = 0; k < tela_arity(made->op); k++)
            waves[term] = tela_max(waves[term], waves[made->of[k]]);
        waves[term] += is_slow(made->op);
        last = tela_max(last, waves[term]);
    }
    tela_terms wanted = {0};
    for (int32_t pass = 0; pass < 2 * tela_min(last, MOST_WAVES); pass++)
        for (int64_t i = 0; i < needed.count; i++) {
            const tela_term term = needed.at[i];
            const tela_operation *made = &graph->terms.at[term];
            if (is_slow(made->op) && waves[term] == 1 + pass / 2)
                tela_terms_add(graph, &wanted, pass % 2 == 0 ? made->of[0] : term);
        }
    for (int64_t i = 0; i < outputs->count; i++) tela_terms_add(graph, &wanted, outputs->at[i]);
    const tela_terms order = tela_needed(graph, wanted.at, wanted.count, given);
    free(wanted.at);
    free(waves);
    free(needed.at);
    return order;
}

static void write_terms(const writer *to, const tela_terms *order, const int32_t *inputs)
{
    for (int32_t i = 0; i < order->count; i++) {
        const tela_term term = order->at[i];
        const tela_operation *made = &to->stepper->graph.terms.at[term];
        to->numbers[term] = i + 1;
        tela_text_format(to->code, "    const tela_reals t%d = ", i + 1);
        if (inputs[term] > 0)
            write_input(to, inputs[term] - 1);
        else if (made->op == TELA_OP_NUMBER)
            write_number(to->code, made->number);
        else if (!write_fused(to, made, inputs))
            write_operation(to, made);
        tela_text_add(to->code, ";\n");
        write_stores(to, term);
    }
}

void tela_stepper_write(const tela_stepper *stepper, const char *name, tela_text *code)
{
    tela_graph graph = stepper->graph; /* which is only read */
    const tela_step_shape shape = stepper->shape;
    const writer to = {stepper, code, tela_for_each_term(&graph, sizeof(int32_t))};
    int32_t *inputs = tela_for_each_term(&graph, sizeof *inputs);
    bool *given = tela_for_each_term(&graph, sizeof *given);
    for (int32_t i = 0; inputs && given && i < stepper->inputs.count; i++)
        given[stepper->inputs.at[i]] = true, inputs[stepper->inputs.at[i]] = i + 1;
    const tela_terms order = given ? in_waves(&graph, &stepper->outputs, given) : (tela_terms){0};
    code->failed |= graph.failed;
    if (to.numbers && inputs && !graph.failed) {
        tela_text_format(
            code,
            "enum { %s_states = %d, %s_planes = %d, %s_columns = %d, %s_constants = %d };\n"
            "TELA_STEP(%s)\n{\n    (void)voltage, (void)time, (void)constants, (void)columns, "
            "(void)columns_apart, (void)planes, (void)planes_apart;\n",
            name, shape.states, name, shape.planes, name, shape.columns, name, shape.constants,
            name);
        write_terms(&to, &order, inputs);
        tela_text_format(code, "    (void)is_sound;\n    return t%d;\n}\n",
                         to.numbers[stepper->outputs.at[0]]);
    }
    free(to.numbers);
    free(inputs);
    free(given);
    free(order.at);
}
