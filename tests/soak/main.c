/* The command line of the search. Each finding is shrunk, and printed as a kernel and a recipe. */
#include "ir/base/text.h"
#include "tests/soak/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: soak [OPTION]...\n"
    "  -s SEED    the first seed (1)\n"
    "  -n COUNT   how many seeds to judge (1000; with -m, 100 for each mutant)\n"
    "  -m COUNT   damage what steps make, until the validator has seen so many wrong mutants\n"
    "  -k COUNT   stop at so many findings (10); 0 never stops\n"
    "  -p COUNT   shrink and print so many findings of each kind (3); the others get a line\n"
    "  -x CODE    pass over one kind of finding\n"
    "  -w CODE    print the schedules that keep their result, yet end with this warning;\n"
    "             `changes-result` prints those that are refused\n"
    "  -o FOLDER  write each case there, and use no step that needs a GPU\n"
    "  -c FOLDER  emit each result there as code, for build_with_cc, and judge nothing\n"
    "  -l LANG    with -c: emit cuda or opencl, and only schedules with threads\n"
    "  -t         print a table of the steps, and one of the kinds of damage\n";

enum { DEFAULT_SEEDS = 1000, SEEDS_A_MUTANT = 100 };

typedef struct {
    int64_t max_findings, printed_of_a_kind;
    bool wants_tables;
} Options;

static _Noreturn void exit_with_usage(void)
{
    fputs(usage, stderr);
    exit(2);
}

static int64_t number_of(const char *text)
{
    char *end;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < 0)
        exit_with_usage();
    return number;
}

static Options read_options(Arena *arena, int argc, char **argv, Search *search)
{
    Options options = {.max_findings = 10, .printed_of_a_kind = 3};
    int64_t seeds = -1;
    search->seed = 1;
    for (int option; (option = getopt(argc, argv, "s:n:m:k:p:x:w:o:c:l:t")) != -1;) {
        if (option == 's')
            search->seed = (uint64_t)number_of(optarg);
        else if (option == 'n')
            seeds = number_of(optarg);
        else if (option == 'm')
            search->wrong_mutants = number_of(optarg);
        else if (option == 'k')
            options.max_findings = number_of(optarg);
        else if (option == 'p')
            options.printed_of_a_kind = number_of(optarg);
        else if (option == 'x')
            PUSH(arena, search->ignored, optarg);
        else if (option == 'w')
            search->settings.wanted_code = optarg;
        else if (option == 'o')
            search->folder = optarg;
        else if (option == 'c')
            search->settings.c_folder = optarg;
        else if (option == 'l' && lists_word(" c cuda opencl ", optarg))
            search->settings.language = same_text(optarg, "c")      ? LANG_C
                                        : same_text(optarg, "cuda") ? LANG_CUDA
                                                                    : LANG_OPENCL;
        else if (option == 't')
            options.wants_tables = true;
        else
            exit_with_usage();
    }
    if (optind < argc)
        exit_with_usage();
    if (seeds < 0)
        seeds = search->wrong_mutants ? search->wrong_mutants * SEEDS_A_MUTANT : DEFAULT_SEEDS;
    search->end_seed = search->seed + (uint64_t)seeds;
    search->settings.mutates = search->wrong_mutants > 0;
    search->settings.is_for_cpu =
        (search->folder || search->settings.c_folder) && search->settings.language == LANG_C;
    return options;
}

static void print_finding(Search *search, const Options *options)
{
    const Report *report = &search->report;
    const bool is_in_full = tally_code(&search->tally.findings, report->finding, RUNS_DIFFERENT) <=
                            options->printed_of_a_kind;
    if (is_in_full && !starts_with(report->finding, "hang"))
        shrink_finding(search);
    printf("FAIL seed %llu: %s: %s\n", (unsigned long long)search->seed, report->finding,
           report->message);
    if (is_in_full)
        printf("%s%s%s\n", report->kernel, report->recipe, report->mutant);
}

int main(int argc, char **argv)
{
    Search *search = search_new();
    Arena *arena = arena_new();
    const Options options = read_options(arena, argc, argv, search);
    search->settings.intrinsics = soak_intrinsics(arena);
    if (search->folder)
        export_intrinsics(search->folder);

    int64_t findings = 0;
    for (; search_next_finding(search); search->seed++) {
        print_finding(search, &options);
        if (++findings == options.max_findings)
            break;
    }
    const Tally *tally = &search->tally;
    if (options.wants_tables)
        tally_print_kinds(arena, tally);
    tally_print_summary(tally);
    const int64_t mutants = tally_wrong_mutants(tally);
    const int64_t passed =
        search->settings.mutates ? mutants : tally->schedules[ENDS_SILENT][RUNS_SAME];
    printf("soak: %lld passed, %lld failed\n", (long long)passed, (long long)findings);
    arena_free(arena);
    return findings || mutants < search->wrong_mutants;
}
