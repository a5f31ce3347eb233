/* --explain and --dump-steps: the steps one by one, as far as a run came. */
#ifndef CLI_EXPLAIN_H
#define CLI_EXPLAIN_H

#include "cli/cli.h"
#include "passes/pipeline/pipeline.h"

void steps_show(Cli *cli, const Pipeline *pipeline, const PipelineResult *result);

#endif
