/* The dependences between a moved block and the statements that it is moved past, going by the real
 * loads and stores. */
#ifndef PASSES_PRIMITIVES_COMPUTE_AT_DEPENDENCES_H
#define PASSES_PRIMITIVES_COMPUTE_AT_DEPENDENCES_H

#include "passes/primitives/compute_at.h"

typedef struct {
    bool is_conditional;        /* the block leaves an `if` or a `while` */
    Buffers overwritten_inputs; /* its inputs that are overwritten under the loop */
    int tied_loops; /* each instance must stay in its iteration of so many outer loops */
} CodeMotion;

/* Before the move; `own` are the block's accesses. */
CodeMotion require_legal_motion(const Move *move, Accesses own);

/* After it, for one of `overwritten_inputs`: no write under the loop may come before a read that
 * the moved block makes of its cell. */
void require_read_in_time(const Move *move, const Stmt *moved, const Buffer *buffer);

const char *move_problem(const Move *move);                    /* how a refusal begins */
bool move_is_produced(const Move *move, const Buffer *buffer); /* a partner declares a write */

/* The block directly in the scope that makes the access, or NULL. */
const Stmt *move_stage_of(const Move *move, const Access *access);
bool stage_is_among(Stmts blocks, const Stmt *block);
/* Whenever it computes a cell, it gives that cell the same value. */
bool stage_is_repeatable(Schedule *s, const Stmt *stage);

#endif
