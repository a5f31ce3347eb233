/* A template of steps is filled in for a random block:
 *
 *   %b  the block               %c  a block that reads it     %d  one that reads the last %c
 *   %l  one of its loops        %0  the outermost             %L  the innermost
 *   %s  the loop last named     %n  the loop after that       %4  the innermost, if 4 divides it
 *   %C  a loop of a consumer    %W  one that slides a window  %P  a loop of a producer
 *   %x  a loop of another block %y  the same, as deep as %s   %m  a loop around several statements
 *   %q  a stage for each        %Q  an order of those         %t  an intrinsic like the block
 *   %f  a small factor          %g  the factor last named     %a  a dimension of its output
 *   %r  the index of a read     %u  that of its own output    %R  the buffer of a read
 *   %i  a map of its output     %I  a map of its axes         %p  a number for each axis
 *   %o  an order of its output  %O  an order of its axes      %w  a region for its first read
 *
 * %(a|b) is one of the texts. Three more write nothing, but need a block that has an init (%k),
 * that pads (%z), or whose output is no parameter (%T).
 * */
#ifndef TESTS_SOAK_TEMPLATE_H
#define TESTS_SOAK_TEMPLATE_H

#include "tests/soak/soak.h"

/* Tries the block of the selector `preferred` first, unless that is NULL. Sets no kind. */
RandomStep fill_template(Arena *arena, const Func *func, Tape tape, const char *template,
                         const char *preferred);

#endif
