/* The parts of `tune`: its tasks, their candidates, and the session that gives each task its time.
 *
 * Times drift with the machine's load, so only those taken in turns are compared. A candidate's
 * `ratio` is its time over the untuned one's, by a chain of such comparisons. */
#ifndef CLI_TUNE_TUNE_H
#define CLI_TUNE_TUNE_H

#include "cli/database.h"
#include "cli/native/reference.h"
#include "cli/table.h"
#include "passes/tune/record.h"
#include "passes/tune/search.h"

/* One schedule of a task's kernel, and its program. */
typedef struct {
    Cli cli;                /* its memory, and the diagnostics that say why it failed */
    const Tunable *tunable; /* NULL if it is refused */
    Kernels kernels;        /* its own, and those that it calls */
    uint64_t code;          /* the hash of its lowered form */
    Worker *worker;         /* NULL if it cannot be printed */
    double ratio;

    double first_call;    /* the least time of a program's first call */
    double best_call;     /* and of any call */
    double last_turn;     /* and in its last turn */
    double start_seconds; /* what starting the program took, with that call */
    double turn_seconds;  /* what its last turn took */
    int64_t batch;        /* calls to a sample */
    Times turns;          /* the least time of a call in each turn of its last race */
} Candidate;
typedef LIST_OF(Candidate *) Candidates;

/* A kernel, for all the functions that are equal to it. */
typedef struct {
    Kernel *kernel; /* of the first of them */
    const Tunable *tunable;
    const char *conditions;
    int weight;
    double operations;

    const Series *earlier;       /* what the database holds already, or NULL */
    Map known;                   /* the codes that are not to be measured, to their ratios or NAN */
    Rivals standing;             /* the leaders in the database, which the next one must unseat */
    Candidate *untuned, *leader; /* NULL unless the task has started */
    Candidates runners_up;
    double untuned_seconds;
    double noise;  /* by how much two turns of the leader have lately differed, as a share */
    Search search; /* its arena is the task's */

    Inputs inputs;
    Arena *data;         /* of the arrays; NULL while they are let go */
    Reference reference; /* the untuned candidate on its inputs */
    size_t data_size;

    int trials, failures, trials_since_gain;
    double spent, build_seconds, trial_seconds;
    bool is_exhausted, has_differed;
} Task;
typedef LIST_OF(Task *) TaskList;

typedef struct {
    const char *label;
    int item, weight;
    const Task *task;
} TunedFunction;

typedef struct {
    Cli *cli;
    Pipeline pipeline;
    LIST_OF(TunedFunction) functions;
    TaskList tasks;
    Journal journal;
    Database *database; /* as it was at the start */
    Workshop shop;

    double start, deadline; /* as seconds_now() */
    int64_t trials, most_trials;
    int64_t shard, shards;
    int jobs;
    size_t data_size; /* of all the tasks */
} Session;

/* tasks.c: schedules the module untuned, to find its tasks. False after adding an error. */
bool tasks_find(Session *session);

/* candidate.c. With neither a guide nor a record it is the untuned one. */
Candidate *candidate_new(Session *session, const Task *task, const Guide *guide,
                         const Record *record);
void candidate_print(Session *session, const Task *task, Candidate *c); /* makes its worker */
void candidate_free(Candidate *c);
const Diag *candidate_error(const Candidate *c); /* or NULL */

/* timing.c. After a failure a candidate has an error, and no more is done with it. */
bool task_load_data(Session *session, Task *task); /* runs the untuned candidate on new inputs */
void task_rest(Session *session, Task *task);      /* stops its programs */
bool candidate_start(Session *session, Task *task, Candidate *c); /* and compares its outputs */
bool candidate_turn(Session *session, Task *task, Candidate *c);
double least_time(Times times);
double race_ratio(const Candidate *c, const Candidate *base); /* by their turns */

/* The rest is false after adding an error that ends the run. */

/* ledger.c */
bool record_measurement(Session *session, Task *task, const Candidate *c, Measurement m);
bool record_leader(Session *session, Task *task, Candidate *c, Candidates raced);
void count_trial(Session *session, Task *task, const Candidate *c);
void task_know(Task *task, uint64_t code, double ratio);
bool must_end_run(const Candidate *c); /* true if its failure is the machine's and not its own */
bool end_run_for(Session *session, const Candidate *c);
bool check_leader(Session *session, Task *task); /* after it or the untuned one may have failed */

/* start.c */
/* Times the untuned candidate and those that lead in the database, which are all built. If the
 * first fails, the task is left out with a warning. */
bool task_start(Session *session, Task *task, Candidates leaders);
void leaders_free(const Task *task, Candidates leaders); /* of a task that does not start */
void task_free(Task *task);

/* trial.c */
bool task_resume(Session *session, Task *task);            /* before some trials */
bool task_try(Session *session, Task *task, Candidate *c); /* which it then owns */
bool task_finish(Session *session, Task *task, double deadline);
double task_finish_seconds(const Task *task); /* what that will take */

/* batch.c */
void candidates_build(Session *session, Candidates candidates, double limit);
bool task_run_batch(Session *session, Task *task, int size, double deadline);

/* session.c */
bool session_run(Session *session);
void session_show(const Session *session, const Task *task);

/* summary.c */
void summary_write(Text *out, const Session *session, TableFormat format);

#endif
