#include "models/flow/fit.h"

typedef struct {
    double at[FLOW_QUADRATIC];
} powers;

static powers powers_of(const double place[3])
{
    const double x = place[0], y = place[1], z = place[2];
    return (powers){{1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x}};
}

void flow_fit_add(flow_fit *fit, const double place[3], double weight)
{
    const powers row = powers_of(place);
    for (int i = 0; i < fit->terms; i++)
        for (int j = 0; j <= i; j++) fit->products[i][j] += weight * row.at[i] * row.at[j];
}

/* Elimination from the last term to the first. A small ridge keeps every pivot positive. */
void flow_fit_solve(flow_fit *fit)
{
    double(*products)[FLOW_QUADRATIC] = fit->products;
    if (products[0][0] == 0) return;
    for (int i = 1; i < fit->terms; i++) products[i][i] += 1e-4 * products[0][0];
    for (int pivot = fit->terms - 1; pivot > 0; pivot--)
        for (int i = 0; i < pivot; i++)
            for (int j = 0; j <= i; j++)
                products[i][j] -= products[pivot][i] * products[pivot][j] / products[pivot][pivot];
    fit->solution[0] = 1 / products[0][0];
    for (int i = 1; i < fit->terms; i++)
        for (int j = 0; j < i; j++)
            fit->solution[i] -= products[i][j] * fit->solution[j] / products[i][i];
}

double flow_fit_weight(const flow_fit *fit, const double place[3])
{
    const powers row = powers_of(place);
    double weight = 0;
    for (int i = 0; i < fit->terms; i++) weight += fit->solution[i] * row.at[i];
    return weight;
}
