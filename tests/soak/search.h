/* Judging seeds in child processes, so that a crash or a hang is a finding like any other. */
#ifndef TESTS_SOAK_SEARCH_H
#define TESTS_SOAK_SEARCH_H

#include "tests/soak/soak.h"

/* In memory that the children share. */
typedef struct {
    uint64_t seed, end_seed;
    int64_t wrong_mutants; /* the search ends at so many, if it mutates */
    Strings ignored;       /* codes of findings */
    const char *folder;    /* to write the cases to, or NULL */
    Settings settings;
    Tally tally;
    Report report;
} Search;

/* search.c */
Search *search_new(void);
Case case_of_seed(uint64_t seed);
/* From search->seed on. True if it stopped at that of a finding, which is in search->report. */
bool search_next_finding(Search *search);
bool search_finds_in(Search *search, const Case *c); /* counts nothing */

/* shrink.c. Leaves in search->report the smallest case that has a finding of the same code. */
void shrink_finding(Search *search);

#endif
