/* Python's own lists and functions, as people use them between the steps of a trace. */
#ifndef PASSES_SCRIPT_PYTHON_H
#define PASSES_SCRIPT_PYTHON_H

#include "passes/script/runner.h"

/* Of all the lists that one function's scripts make. */
enum { MAX_ITEMS = 1000000 };

void count_item(Runner *r);
void values_append(Runner *r, Values *list, Value item);
Values integers_between(Runner *r, int64_t from, int64_t to, int64_t step);
bool values_equal(Value a, Value b);

/* Of the kind 0 for any other name or arguments. */
Value call_python(Runner *r, const char *name, Values args);

#endif
