/* The IR verifier: what must hold of a function after any step, whatever it computes. A fault is
 * a bug of ours. Builds with -DTIRSCHED_VERIFY_IR, the debug and sanitizer ones, ask after each
 * step. */
#ifndef PASSES_SCHEDULE_VERIFIER_H
#define PASSES_SCHEDULE_VERIFIER_H

#include "ir/stmt.h"

#ifdef TIRSCHED_VERIFY_IR
enum { VERIFIES_EACH_STEP = true };
#else
enum { VERIFIES_EACH_STEP = false };
#endif

/* The first fault in words, in `arena`; or NULL. Every name must be defined where it is used, in
 * annotations too; no id may stand twice; and the printed text must read back equal. */
const char *ir_fault(Arena *arena, const Func *func);

#endif
