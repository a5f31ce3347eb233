/* The files of tests/unit/ make one program, since each link optimises the whole library anew.
 * CK_RUN_CASE=NAME in its environment runs only NAME_test.c. */
#ifndef TESTS_UNIT_SUITE_H
#define TESTS_UNIT_SUITE_H

#include "ir/base/arena.h"

#include <check.h>

/* Each NAME_test.c defines add_NAME_tests. */
/* clang-format off */
#define TEST_FILES(X) \
    X(analyzer) X(dependence) X(equal) X(interp) X(intrinsics) X(iter_map) X(linear) \
    X(parser) X(premises) X(print) X(reducer) X(promote) X(schedule) X(sequence) X(target) \
    X(tune) X(verifier)
/* clang-format on */
#define DECLARE(name) void add_##name##_tests(TCase *tests);
TEST_FILES(DECLARE)
#undef DECLARE

/* A seeded generator for property tests: a number in [low, high]. */
int64_t random_between(uint64_t *state, int64_t low, int64_t high);

#endif
