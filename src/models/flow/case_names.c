/* Gives each opening its name and its role. An entry with `near` comes first, then the surface's
 * own names, and then the order of size. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/number.h"
#include "formats/file.h"
#include "models/flow/case_parts.h"
#include "scenario/spelling.h"

static int opening_named(const flow_case *vessel, const char *name)
{
    for (int i = 0; i < vessel->opening_count; i++)
        if (vessel->openings[i].name && strcmp(vessel->openings[i].name, name) == 0) return i;
    return -1;
}

static tela_status give_name(flow_opening *opening, const char *name, tela_error *error)
{
    free((void *)opening->name);
    opening->name = strdup(name);
    return opening->name ? TELA_OK : tela_out_of_memory(error, "the openings");
}

/* Ends a refusal with as many of the openings as it has room for. */
static tela_status refuse_entry(const tela_config *config, const flow_case *vessel, const char *key,
                                const char *cause, tela_error *error)
{
    tela_text found = {0};
    for (int i = 0; i < vessel->opening_count; i++) {
        const flow_opening *opening = &vessel->openings[i];
        tela_text_format(&found, "%s%s at %s", i > 0 ? ", " : "",
                         opening->name ? opening->name : "one",
                         flow_point_phrase(opening->shape->centre).text);
    }
    tela_config_blame(config, key, error, "%s. The %d openings: %s", cause, vessel->opening_count,
                      found.failed || !found.data ? "?" : found.data);
    tela_text_free(&found);
    return TELA_BAD_INPUT;
}

/* ---- By place ---- */

static int nearest_opening(const flow_case *vessel, const double point[3])
{
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < vessel->opening_count; i++) {
        const double *centre = vessel->openings[i].shape->centre;
        const double distance =
            hypot(hypot(point[0] - centre[0], point[1] - centre[1]), point[2] - centre[2]);
        if (distance < least) nearest = i;
        least = fmin(least, distance);
    }
    return nearest;
}

static tela_status place_entry(const tela_config *config, flow_case *vessel, const char *map,
                               const char *name, const tela_vector *near, tela_error *error)
{
    if (near->count == 0) return TELA_OK;
    const tela_phrase key = flow_entry_key(map, name, "near");
    if (strcmp(name, FLOW_REST) == 0)
        return tela_config_fail(config, key.text, error,
                                FLOW_REST " stands for all outlets without an entry, so it has no "
                                          "place; give this one another name");
    flow_opening *opening = &vessel->openings[nearest_opening(vessel, near->at)];
    if (!opening->name) return give_name(opening, name, error);
    tela_phrase cause = {""};
    tela_phrase_add(&cause, "the nearest opening is that of %s; move one of the points",
                    opening->name);
    return refuse_entry(config, vessel, key.text, cause.text, error);
}

static tela_status name_by_place(const tela_config *config, flow_case *vessel, tela_error *error)
{
    const flow_params *params = config->params;
    const flow_inlet_params *inlets = params->inlets.items;
    const flow_outlet_params *outlets = params->outlets.items;
    for (int i = 0; i < params->inlets.count; i++) {
        const char *name = params->inlets.names[i];
        if (flow_outlet_entry(params, name))
            return tela_config_fail(config, flow_entry_key("inlets", name, NULL).text, error,
                                    "outlets has an entry of this name too; keep or rename one");
        TELA_TRY(place_entry(config, vessel, "inlets", name, &inlets[i].near, error));
    }
    for (int i = 0; i < params->outlets.count; i++)
        TELA_TRY(place_entry(config, vessel, "outlets", params->outlets.names[i], &outlets[i].near,
                             error));
    return TELA_OK;
}

/* ---- By the surface's faces ---- */

/* A name is also a key, and part of a column's. */
static tela_status name_after_face(flow_case *vessel, const tela_face_name *face, tela_error *error)
{
    const char *start = face->name;
    while (*start && !tela_is_letter(*start) && !tela_is_digit(*start)) start++;
    tela_phrase name = {""};
    tela_phrase_add(&name, "%.64s", start);
    for (char *at = name.text; *at; at++)
        if (!tela_is_letter(*at) && !tela_is_digit(*at) && *at != '-') *at = '_';
    if (!*start || strcmp(name.text, FLOW_REST) == 0 || opening_named(vessel, name.text) >= 0)
        return TELA_OK;
    for (int i = 0; i < vessel->opening_count; i++) {
        flow_opening *opening = &vessel->openings[i];
        if (!opening->name && face->id >= 0 && opening->shape->face_id == face->id)
            return give_name(opening, name.text, error);
    }
    return TELA_OK;
}

static tela_status name_by_faces(const tela_config *config, flow_case *vessel, tela_error *error)
{
    const char *surface = ((const flow_params *)config->params)->geometry.surface;
    tela_path path;
    TELA_TRY(tela_path_with_suffix(surface, FLOW_NAMES_SUFFIX, &path, error));
    if (access(path.text, F_OK) != 0) return TELA_OK;
    tela_face_names faces = {0};
    tela_status status = tela_mdl_read(path.text, &faces, error);
    for (int64_t i = 0; status == TELA_OK && i < faces.count; i++)
        status = name_after_face(vessel, &faces.at[i], error);
    free(faces.at);
    return status == TELA_IO ? TELA_BAD_INPUT : status;
}

/* ---- By size ---- */

/* The first that the scenario has placed, or else the largest that is free. That keeps the name of
 * its face, unless the scenario asks for `inlet`. */
static tela_status choose_first_inlet(const tela_config *config, flow_case *vessel,
                                      tela_error *error)
{
    const flow_params *params = config->params;
    for (int i = 0; i < params->inlets.count; i++) {
        vessel->first_inlet = opening_named(vessel, params->inlets.names[i]);
        if (vessel->first_inlet >= 0) return TELA_OK;
    }
    for (int i = 0; i < vessel->opening_count; i++) {
        flow_opening *opening = &vessel->openings[i];
        if (opening->name && flow_outlet_entry(params, opening->name)) continue;
        vessel->first_inlet = i;
        if (opening->name && !flow_inlet_entry(params, "inlet")) return TELA_OK;
        return give_name(opening, opening_named(vessel, "inlet") < 0 ? "inlet" : "inlet_1", error);
    }
    return refuse_entry(config, vessel, "outlets", "all are outlets; move one to inlets", error);
}

static tela_status name_the_others(flow_case *vessel, tela_error *error)
{
    int number = vessel->source == FLOW_TUBE ? 0 : 1;
    for (int i = 0; i < vessel->opening_count; i++) {
        for (; !vessel->openings[i].name; number++) {
            tela_phrase name = {"outlet"};
            if (number > 0) tela_phrase_add(&name, "_%d", number);
            if (opening_named(vessel, name.text) < 0)
                TELA_TRY(give_name(&vessel->openings[i], name.text, error));
        }
    }
    return TELA_OK;
}

/* ---- All ---- */

static tela_status match_map(const tela_config *config, const flow_case *vessel,
                             const tela_event *event, bool of_inlets, tela_error *error)
{
    const flow_params *params = event ? event->params : config->params;
    const tela_list *map = of_inlets ? &params->inlets : &params->outlets;
    const char *section = of_inlets ? "inlets" : "outlets";
    for (int i = 0; i < map->count; i++) {
        const char *name = map->names[i];
        const int found = opening_named(vessel, name);
        if (found >= 0 ? vessel->openings[found].is_inlet == of_inlets
                       : !of_inlets && strcmp(name, FLOW_REST) == 0)
            continue;
        tela_phrase cause = {""};
        tela_phrase_add(&cause, "no %s is called \"%s\"; use one's name%s",
                        of_inlets ? "inlet" : "outlet", name,
                        event ? "" : ", or place this entry with \"near\"");
        return refuse_entry(config, vessel,
                            event ? tela_event_key(event).text
                                  : flow_entry_key(section, name, NULL).text,
                            cause.text, error);
    }
    return TELA_OK;
}

tela_status flow_match_entries(const tela_config *config, const flow_case *vessel,
                               const tela_event *event, tela_error *error)
{
    TELA_TRY(match_map(config, vessel, event, true, error));
    return match_map(config, vessel, event, false, error);
}

tela_status flow_name_openings(const tela_config *config, flow_case *vessel, tela_error *error)
{
    const int count = (int)vessel->lumen.openings.count;
    if (count < 2)
        return tela_config_fail(config, "geometry.surface", error,
                                "the vessel has %s, and blood needs two; open its ends with "
                                "geometry.cuts, a list of discs {at, normal, radius}",
                                count == 0 ? "no opening" : "only one opening");
    vessel->openings = calloc((size_t)count, sizeof *vessel->openings);
    if (!vessel->openings) return tela_out_of_memory(error, "the openings");
    vessel->opening_count = count;
    for (int i = 0; i < count; i++) vessel->openings[i].shape = &vessel->lumen.openings.at[i];

    TELA_TRY(name_by_place(config, vessel, error));
    if (vessel->source == FLOW_SURFACE) TELA_TRY(name_by_faces(config, vessel, error));
    TELA_TRY(choose_first_inlet(config, vessel, error));
    TELA_TRY(name_the_others(vessel, error));
    for (int i = 0; i < count; i++)
        vessel->openings[i].is_inlet =
            i == vessel->first_inlet || flow_inlet_entry(config->params, vessel->openings[i].name);
    return flow_match_entries(config, vessel, NULL, error);
}
