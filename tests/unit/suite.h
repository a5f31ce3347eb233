/* Each tests/unit/NAME_test.c is a program of its own; the other files here are linked into all. */
#ifndef TESTS_UNIT_SUITE_H
#define TESTS_UNIT_SUITE_H

#include "ir/arena.h"

#include <check.h>

/* Defined by each test file. */
void add_tests(TCase *tests);

/* A seeded generator for property tests: a number in [low, high]. */
int64_t random_between(uint64_t *state, int64_t low, int64_t high);

#endif
