/* The process around a run: its stack, its signals and its allocator. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

/* Calls `run`, with a stack that holds the deepest nesting that the readers accept. */
void process_run(void *(*run)(void *), void *context);

#endif
