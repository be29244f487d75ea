/* Writes go unchecked: a run is not to end for want of a reader. */
#include "cli/serving.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The far end of the tunnel is the address that the server has in its URL. */
static void print_tunnel(const char *url, int port)
{
    char host[256] = "";
    if (gethostname(host, sizeof host - 1) != 0 || !host[0]) (void)strcpy(host, "HOST");
    const char *name = getenv("USER"), *login = getenv("SLURM_SUBMIT_HOST");
    const char *user = name ? name : "", *at = user[0] ? "@" : "";
    const char *server = url + strlen("http://");
    (void)fprintf(stderr, "From another machine, first: ssh -N -L %d:%.*s", port,
                  (int)strcspn(server, "/"), server);
    if (login && login[0] && strcmp(login, host) != 0)
        (void)fprintf(stderr, " -J %s%s%s", user, at, login);
    (void)fprintf(stderr, " %s%s%s\n", user, at, host);
}

static void print_url(void *meter, const char *url, int port)
{
    cli_meter_clear(meter);
    (void)fprintf(stderr, "View: %s\n", url);
    print_tunnel(url, port);
}

/* Later branches show their progress in the page. */
static void print_results(void *meter, const char *text)
{
    cli_meter *shown = meter;
    cli_meter_clear(shown);
    (void)fputs(text, stdout);
    (void)fflush(stdout);
    if (!shown->quiet) (void)fputs("The viewer stays open until Ctrl-C.\n", stderr);
    shown->quiet = true;
}

tela_view_options cli_serving(tela_view_options view, cli_meter *meter)
{
    view.stay |= isatty(STDERR_FILENO) == 1;
    view.serving = print_url;
    view.ended = print_results;
    view.user = meter;
    return view;
}
