/* What the viewer is told once, as the `about` of docs/view-api.md. */
#include <string.h>

#include "models/added.h"
#include "run/board.h"
#include "run/json.h"
#include "view/members.h"

static json_t *signals_of(const tela_setup *setup)
{
    const tela_additions *added = tela_added_to(setup->model, setup->config);
    json_t *signals = json_array();
    for (int s = 0; s < added->signals.count; s++) {
        const tela_event *dose = tela_first_dose(setup->config, s);
        const tela_unit_name unit = tela_amount_unit(tela_signal_of(added, s)->unit);
        signals = tela_json_appended(
            signals, json_pack("{ss ss ss?}", "name", added->signals.names[s], "amount_unit",
                               unit.text, "first_dose", dose ? dose->amount : NULL));
    }
    return signals;
}

static void add_chart(json_t **charts, const tela_chart *chart, const tela_series *series)
{
    json_t *curves = json_array();
    for (int i = 0; i < TELA_INKS && chart->curves[i].column; i++) {
        const struct tela_chart_curve *curve = &chart->curves[i];
        if (tela_series_find(series, curve->column) < 0) continue;
        curves = tela_json_appended(curves, json_pack("{ss ss}", "column", curve->column, "label",
                                                      curve->label ? curve->label : chart->title));
    }
    if (curves && json_array_size(curves) == 0)
        json_decref(curves);
    else
        *charts =
            tela_json_appended(*charts, json_pack("{ss ss sb so}", "title", chart->title, "unit",
                                                  chart->unit ? chart->unit : "", "logarithmic",
                                                  chart->logarithmic, "curves", curves));
}

static void add_charts(json_t **charts, const tela_chart *chart, const tela_config *config,
                       const tela_series *series)
{
    tela_named_chart named;
    for (; chart->title; chart++)
        for (int page = 0; tela_chart_page(chart, config, page, &named); page++)
            add_chart(charts, &named.chart, series);
}

/* Those of what the scenario adds come straight after the model's first group. */
static json_t *charts_of(const tela_setup *setup, const tela_panels *panels,
                         const tela_series *series)
{
    tela_added_charts added;
    tela_chart_additions(setup->model, setup->config, &setup->outline, &added);
    json_t *charts = json_array();
    const tela_chart_group *group = panels ? panels->groups : NULL;
    if (group && group->charts) add_charts(&charts, group++->charts, setup->config, series);
    add_charts(&charts, added.charts, setup->config, series);
    for (; group && group->charts; group++)
        add_charts(&charts, group->charts, setup->config, series);
    return charts;
}

static json_t *gauge_of(const tela_scene *scene)
{
    if (!scene || !scene->gauge.column) return json_null();
    return json_pack("{ss ss? sf ss?}", "column", scene->gauge.column, "label", scene->gauge.label,
                     "scale", scene->gauge.scale, "unit", scene->gauge.unit);
}

static json_t *kymograph_of(const tela_board *board, const tela_panels *panels)
{
    if (!panels || board->stations == 0) return json_null();
    tela_line_station stations[TELA_MOST_STATIONS];
    const int count = tela_stations_of(panels, board->setup.config, stations);
    json_t *list = json_array();
    for (const tela_line_station *at = stations; at < stations + count; at++)
        list = tela_json_appended(list, json_pack("{sI sf ss}", "point", (json_int_t)at->point,
                                                  "place_mm", at->place_mm, "part", at->part));
    const tela_kymograph *kymograph = &panels->kymograph;
    return json_pack("{ss ss so}", "title", kymograph->title, "field",
                     board->setup.outline.fields[kymograph->field].name, "stations", list);
}

json_t *tela_board_about(const tela_board *board, const tela_series *series)
{
    const tela_setup *setup = &board->setup;
    const tela_schema *schema = &setup->model->schema;
    const tela_panels *panels = tela_panels_of(setup->model, setup->config);
    const tela_scene *scene = tela_scene_of(setup->model, setup->config);
    const char *time_unit = strrchr(series->names[0], '_');
    tela_text line = {0};
    if (panels && panels->describe) panels->describe(setup->config, &setup->outline, &line);
    return json_pack(
        "{ss ss so ss si sb so so so so sI ss? so so sf ss so}", "model", schema->name, "title",
        panels ? panels->title : schema->name, "description", tela_json_string_from(&line),
        "device", board->device.name, "ranks", board->device.comm->ranks, "live", board->live,
        "parameters", tela_board_live_keys(board), "acts", tela_json_names(schema->acts), "charts",
        charts_of(setup, panels, series), "gauge", gauge_of(scene), "steps",
        (json_int_t)setup->steps, "early_end", panels ? panels->early_end : NULL, "open_keys",
        tela_json_names(scene ? scene->open_keys : NULL), "kymograph", kymograph_of(board, panels),
        "least_radius_mm", scene ? scene->least_radius_mm : 0, "time_unit",
        time_unit ? time_unit + 1 : "s", "signals", signals_of(setup));
}
