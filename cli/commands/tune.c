/* tirsched tune: searches the spaces of a file's functions, and keeps what it measures in a
 * database.
 */
#include "cli/tune/tune.h"

#include "ir/base/processors.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SECONDS = 60, MOST_JOBS = 256 };

/* Shard N/N is 0/N, since GNU parallel counts from 1 and an array of jobs often from 0. */
static bool read_shard(Cli *cli, Session *session)
{
    const char *text = GIVEN(cli, SHARD) ? option_text(&cli->options, OPT_SHARD) : "1/1";
    char *slash, *end = NULL;
    errno = 0;
    const int64_t shard = strtoll(text, &slash, 10);
    session->shards = *slash == '/' ? strtoll(slash + 1, &end, 10) : 0;
    if (errno || slash == text || !end || *end || session->shards < 1 || shard < 0 ||
        shard > session->shards)
        return !cli_error(cli, "usage", "--shard takes I/N, with I from 1 to N, not '%s'", text);
    session->shard = shard % session->shards;
    return true;
}

static bool read_settings(Cli *cli, Session *session)
{
    const char *runner = option_text(&cli->options, OPT_RUNNER);
    const double seconds = GIVEN(cli, SECONDS)
                               ? strtod(option_text(&cli->options, OPT_SECONDS), NULL)
                           : GIVEN(cli, TRIALS) ? INFINITY
                                                : DEFAULT_SECONDS;
    if (option_texts(cli->arena, &cli->options, OPT_DATABASE).count != 1)
        return !cli_error(cli, "usage",
                          "tune needs one --database DIR, in which it keeps its records");
    if (seconds <= 0)
        return !cli_error(cli, "usage", "--seconds must be more than 0");
    if (runner && !runner[strspn(runner, " \t\n")])
        return !cli_error(cli, "usage", "--runner needs a command, such as 'ssh board'");
    session->deadline = session->start + seconds;
    session->most_trials = option_number(&cli->options, OPT_TRIALS, INT64_MAX);
    session->jobs =
        (int)int_min(MOST_JOBS, option_number(&cli->options, OPT_JOBS, processors_count()));
    return read_shard(cli, session) && language_is_buildable(cli);
}

static void run_in_workshop(Session *session, TableFormat format)
{
    Cli *cli = session->cli;
    if (!workshop_open(cli, &session->shop))
        return;
    session->shop.runner = option_text(&cli->options, OPT_RUNNER);
    session->shop.is_serial = option_number(&cli->options, OPT_THREADS, 0) == 1;
    if (session_run(session)) {
        Text table = {.arena = cli->arena};
        summary_write(&table, session, format);
        output_add_result(cli, &table, SYNTAX_PLAIN);
    }
    EACH (i, session->tasks)
        task_free(session->tasks.items[i]);
    workshop_close(&session->shop);
}

Status command_tune(Cli *cli)
{
    Session session = {cli, .start = seconds_now()};
    TableFormat format;
    if (!table_format_read(cli, &format) || !read_settings(cli, &session) ||
        !pipeline_load(cli, &session.pipeline, true) ||
        !pipeline_set_module(cli, &session.pipeline, module_load(cli, input_path(cli))) ||
        !tasks_find(&session) || status_of_diags(cli))
        return status_of_diags(cli);
    if (journal_open(cli, &session.journal, option_text(&cli->options, OPT_DATABASE),
                     &session.database) &&
        !status_of_diags(cli))
        run_in_workshop(&session, format);
    journal_close(&session.journal);
    return status_of_diags(cli);
}
