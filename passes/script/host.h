/* TVM's schedules, handles and intrinsics, bound into the evaluator. */
#ifndef PASSES_SCRIPT_HOST_H
#define PASSES_SCRIPT_HOST_H

#include "passes/script/python.h"

enum {
    OBJECT_SCHEDULE = FIRST_CLIENT_KIND, /* without `data`, the class */
    OBJECT_STEP,                         /* a schedule's method for one instruction */
    OBJECT_HANDLE,
    OBJECT_SAMPLED, /* a Handle too, but also an integer */
    OBJECT_INDEX_MAP,
    OBJECT_VIEW_OF_IR, /* what sch.get gives, and its parts */
    OBJECT_INPUT,      /* the input module, or with `string` a function of it */
};

typedef struct {
    Value value;
    const void *family;
} Handle;

/* One function of a schedule. As a kernel's history, it is a copy that takes no more steps. */
typedef struct {
    const char *name; /* in the schedule's module; NULL for the function that goes without saying */
    Runner runner;
    Runner *base; /* the input's function that it started from, or NULL */
    const Func *original;
} Track;

typedef struct {
    Heap heap;
    Object module;    /* that it was made from; unbound for the input */
    const char *only; /* the one function of the input that it is for, or NULL */
    LIST_OF(Track *) tracks;
    const char *working_on;
    Track *last;
    uint64_t seed;
    Span decided_at; /* where an unknown made it unknown */
} PySchedule;

/* A mapping function, or what IndexMap.from_func has made of one. */
typedef struct PyIndexMap {
    Object function;
    DType dtype;
    int rank;
    const IndexMap *traced; /* NULL until the rank is known */
    const struct PyIndexMap *inverse;
} PyIndexMap;

struct ScriptHost {
    TvmHost tvm;
    ScriptInput *input; /* NULL if the script brings its kernels */
    Runner *recipe;     /* if it only evaluates a recipe's arguments */
    PyModule *names;
    const Section *section;
    PySchedule *implicit;
    PySchedule *current;      /* the last that was made, or the one that goes without saying */
    const Unknown *undecided; /* if it is unknown which that is */
    Span undecided_at;
    const Track *refuser;
    bool has_taken_step;
    uint64_t seed;
    const struct Intrinsics *intrinsics;
    Map unknown_intrinsics; /* by name */
    Map symbols;            /* variables for sampled integers; without IR, for free names */
    Map dialects;           /* by source */
    bool has_met_sampled, keeps_sampled; /* while an index map is traced */
    bool has_stopped;                    /* Python did, within a step */
    PyClass *schedule_error, *tvm_error;
};

static inline ScriptHost *script_host_of(const Py *py)
{
    return (ScriptHost *)tvm_host_of(py);
}

/* names.c */
bool find_schedule_name(TvmHost *host, const char *path, Object *value);
bool find_unbound(TvmHost *host, const Node *name, bool is_last, Object *value);
PyClass *schedule_error(ScriptHost *host);

/* intrinsic_names.c */
bool find_in_tensor_intrin(Py *py, const char *name, Object *value);
Object register_intrinsic(Py *py, const Call *call);

/* schedule_object.c */
extern const ForeignType schedule_type, step_type, input_type;
PySchedule *implicit_schedule(ScriptHost *host);
Object schedule_module(Py *py, PySchedule *schedule);
const Unknown *schedule_unknown(Py *py, const PySchedule *schedule); /* with its message */
Object left_out(Py *py);

/* track.c */
Track *track_named(Py *py, PySchedule *schedule, const char *name);
Track *track_of_handle(Py *py, PySchedule *schedule, const Handle *handle);
Track *track_at_hand(Py *py, PySchedule *schedule, bool names_block); /* NULL if it is left out */
Runner runner_copy(Py *py, const Runner *old);
Track *track_copy(Py *py, const Track *track);
/* Runs `body` in sch_try, and raises its refusal. */
void on_track(Py *py, Track *track, void (*body)(Schedule *, void *), void *context);
void settle_kernel(TvmHost *host, const Kernel *kernel);

/* argument.c */
StepCall bind_step(Py *py, const Instr *instr, const Args *args);

/* handle.c */
extern const ForeignType handle_type, sampled_type;
Object object_of_value(Py *py, Value value, const void *family);

/* map_argument.c */
extern const ForeignType index_map_type;
Object index_map_from_func(Py *py, const Call *call);

/* inspect.c */
extern const ForeignType view_type;
Object view_of_stmt(Py *py, const Stmt *stmt);

#endif
