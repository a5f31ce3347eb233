/* Each observation adds a column to the Cholesky factor, which is kept for all the points at once.
 * That updates every mean and variance, and nothing is ever solved. */
#include "passes/tune/model.h"

#include "ir/base/map.h"
#include "passes/tune/hash.h"

#include <math.h>

/* The part of the variance that single decisions explain; the rest needs them to agree together. */
static const double additive_share = 0.4;

struct Model {
    int points, columns, observed, capacity;
    double prior, noise; /* variances */
    double *features;    /* a row for each point; 0 where it has no such draw */
    double *factor;      /* a row for each point, a column for each observation */
    double *means, *variances;
};

/* One for each value of each draw, found by its site. */
static int column_of(Arena *arena, Map *columns, const Draw *draw, int value)
{
    const void *key =
        id_key((uint32_t)hash_mix(hash_mix(draw->site, draw->repeat), (uint64_t)value) | 1);
    if (!map_get(columns, key))
        map_put(arena, columns, key, id_key(columns->count + 1));
    return (int)(uintptr_t)map_get(columns, key) - 1;
}

/* Positive, and with ratios that tell how far apart two values are. The least decision is -2. */
static double feature_of(int64_t value)
{
    return value > 0 ? (double)value : 1 / (3 - (double)value);
}

static void set_features(Arena *arena, Model *model, Points points)
{
    Map columns = {0};
    for (int is_counted = 0; is_counted <= 1; is_counted++) {
        model->columns = (int)columns.count;
        model->features = NEW_ARRAY(arena, double, model->columns *points.count + 1);
        EACH (p, points)
            EACH (d, points.items[p]) {
                const Draw *draw = &points.items[p].items[d];
                for (int v = 0; draw->options.count != 1 && v < draw->values.count; v++) {
                    const int column = column_of(arena, &columns, draw, v);
                    if (is_counted)
                        model->features[p * model->columns + column] =
                            feature_of(draw->values.items[v]);
                }
            }
    }
}

Model *model_new(Arena *arena, Points points, int observations, double mean, double deviation,
                 double noise)
{
    Model *model = NEW(arena, Model);
    *model = (Model){points.count,
                     .capacity = observations,
                     .prior = deviation * deviation,
                     .noise = noise * noise,
                     .factor = NEW_ARRAY(arena, double, points.count *observations),
                     .means = NEW_ARRAY(arena, double, points.count),
                     .variances = NEW_ARRAY(arena, double, points.count)};
    set_features(arena, model, points);
    EACH (i, points) {
        model->means[i] = mean;
        model->variances[i] = model->prior;
    }
    return model;
}

static double covariance(const Model *model, int first, int second)
{
    const double *a = model->features + (size_t)first * (size_t)model->columns,
                 *b = model->features + (size_t)second * (size_t)model->columns;
    double sum = 0, product = 1;
    for (int c = 0; c < model->columns; c++) {
        const double likeness = a[c] == b[c] ? 1 : 0.7 * (a[c] < b[c] ? a[c] / b[c] : b[c] / a[c]);
        sum += likeness;
        product *= 0.4 + 0.6 * likeness;
    }
    const double mean = model->columns ? sum / model->columns : 1;
    return model->prior * (additive_share * mean + (1 - additive_share) * product);
}

void model_observe(Model *model, int point, double cost)
{
    const double *own = model->factor + (size_t)point * (size_t)model->capacity;
    const double scale = 1 / sqrt(fmax(model->variances[point], 0) + model->noise);
    const double surprise = (cost - model->means[point]) * scale;
    for (int i = 0; i < model->points; i++) {
        double *row = model->factor + (size_t)i * (size_t)model->capacity,
               left = covariance(model, i, point);
        for (int k = 0; k < model->observed; k++)
            left -= row[k] * own[k];
        row[model->observed] = left * scale;
        model->means[i] += left * scale * surprise;
        model->variances[i] -= left * scale * left * scale;
    }
    model->observed++;
}

double model_mean(const Model *model, int point)
{
    return model->means[point];
}

double model_deviation(const Model *model, int point)
{
    return sqrt(fmax(model->variances[point], 0));
}
