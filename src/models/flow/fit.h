/* A least-squares polynomial through scattered nodes, wanted only for its value at the origin. That
 * is a weighted sum of the nodes' values, so the weights are found once. */
#ifndef TELA_FLOW_FIT_H
#define TELA_FLOW_FIT_H

enum { FLOW_LINEAR = 4, FLOW_QUADRATIC = 10 };

/* Start from zeros, with `terms` set. */
typedef struct {
    int terms;
    double products[FLOW_QUADRATIC][FLOW_QUADRATIC];
    double solution[FLOW_QUADRATIC]; /* for 1, x, y, z and so on */
} flow_fit;

void flow_fit_add(flow_fit *fit, const double place[3], double weight);

/* With too few nodes it falls back towards their mean. With none the solution is zeros. */
void flow_fit_solve(flow_fit *fit);

/* Then a node counts this, times the weight that it was added with. */
double flow_fit_weight(const flow_fit *fit, const double place[3]);

#endif
