#include "models/panels.h"

#include <stdio.h>

bool tela_chart_page(const tela_chart *chart, const tela_config *config, int page,
                     tela_named_chart *named)
{
    named->chart = *chart;
    if (!chart->name_of) return page == 0;
    int count = 0;
    for (const char *name = NULL;
         count < TELA_INKS && (name = chart->name_of(config, page * TELA_INKS + count)); count++) {
        /* One that is cut short is in no series, and is left out. */
        (void)snprintf(named->columns[count], sizeof named->columns[count], "%s_%s", name,
                       chart->curves[0].column);
        named->chart.curves[count] =
            (struct tela_chart_curve){named->columns[count], name, (tela_ink)count};
    }
    return count > 0;
}
