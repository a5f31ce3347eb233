/* A cost model that is cheap to fit: a Gaussian process over the decisions of a space. It knows
 * only that candidates which share decisions, or have similar numbers for them, cost alike. */
#ifndef PASSES_TUNE_MODEL_H
#define PASSES_TUNE_MODEL_H

#include "passes/primitives/guide.h"

typedef LIST_OF(Draws) Points;
typedef struct Model Model;

/* Of a fixed list of points, of which at most `observations` will be observed. Costs are expected
 * to lie around `mean`, within about `deviation`, and to be measured to within `noise`. */
Model *model_new(Arena *arena, Points points, int observations, double mean, double deviation,
                 double noise);
void model_observe(Model *model, int point, double cost);
double model_mean(const Model *model, int point);
double model_deviation(const Model *model, int point);

#endif
