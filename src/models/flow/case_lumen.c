/* The vessel of a scenario: a user's surface, or one that is generated. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "models/flow/case_parts.h"
#include "models/flow/fork.h"
#include "scenario/units.h"

static tela_phrase item_key(const char *list, int index)
{
    tela_phrase key = {""};
    tela_phrase_add(&key, "%s.%d", list, index);
    return key;
}

/* ---- A surface ---- */

static tela_status list_cuts(const tela_config *config, const tela_list *given, tela_disc *cuts,
                             tela_error *error)
{
    for (int i = 0; i < given->count; i++) {
        const flow_cut_params *cut = (const flow_cut_params *)given->items + i;
        const double *normal = cut->normal.at;
        const double length = hypot(hypot(normal[0], normal[1]), normal[2]);
        if (length == 0)
            return tela_config_fail(config, item_key("geometry.cuts", i).text, error,
                                    "the normal is all zeros; point it to the end that is cut off");
        cuts[i].radius = cut->radius;
        for (int axis = 0; axis < 3; axis++) {
            cuts[i].at[axis] = cut->at.at[axis];
            cuts[i].normal[axis] = normal[axis] / length;
        }
    }
    return TELA_OK;
}

static tela_status read_surface(const tela_config *config, const flow_geometry_params *geometry,
                                const tela_device *device, tela_lumen *lumen, tela_error *error)
{
    /* Elsewhere "in" is no unit, since a heading such as "flow_in" would end with it. */
    const char *name = strcmp(geometry->unit, "in") == 0 ? "inch" : geometry->unit;
    const double unit = tela_unit_convert(1, name, "m");
    if (isnan(unit))
        return tela_config_fail(config, "geometry.unit", error,
                                "%s is not a unit of length; try mm, cm, m or in",
                                tela_quote(geometry->unit).text);
    tela_disc *cuts = calloc((size_t)geometry->cuts.count + 1, sizeof *cuts);
    tela_vertex *closed = calloc((size_t)geometry->close.count + 1, sizeof *closed);
    tela_status status = cuts && closed ? list_cuts(config, &geometry->cuts, cuts, error)
                                        : tela_out_of_memory(error, "the vessel");
    if (status == TELA_OK) {
        const tela_vector *points = geometry->close.items;
        for (int i = 0; i < geometry->close.count; i++)
            memcpy(closed[i].at, points[i].at, sizeof closed[i].at);
        const tela_lumen_source source = {geometry->surface,    unit,   cuts,
                                          geometry->cuts.count, closed, geometry->close.count};
        tela_error cause = {""};
        status = tela_lumen_read(&source, device, lumen, &cause);
        if (status != TELA_OK)
            tela_config_blame(config, "geometry.surface", error, "%s", cause.message);
    }
    free(cuts);
    free(closed);
    return status == TELA_IO ? TELA_BAD_INPUT : status;
}

/* ---- A tube ---- */

static tela_status list_stations(const tela_config *config, const tela_list *profile,
                                 tela_station *stations, tela_error *error)
{
    for (int i = 0; i < profile->count; i++) {
        const double *pair = ((const tela_vector *)profile->items)[i].at;
        const tela_phrase key = item_key("geometry.tube.profile", i);
        stations[i] = (tela_station){pair[0], pair[1]};
        if (stations[i].radius <= 0)
            return tela_config_fail(config, key.text, error,
                                    "the radius must be above zero; a pair is [z, radius]");
        if (i > 0 && stations[i].z < stations[i - 1].z)
            return tela_config_fail(config, key.text, error,
                                    "z falls here; give the pairs [z, radius] in order of z");
    }
    if (stations[profile->count - 1].z > stations[0].z) return TELA_OK;
    return tela_config_fail(config, "geometry.tube.profile", error,
                            "the tube has no length; give at least two pairs [z, radius], at "
                            "different z");
}

static tela_status make_tube(const tela_config *config, const flow_tube_params *tube,
                             flow_case *vessel, tela_error *error)
{
    const int count = tube->profile.count > 0 ? tube->profile.count : 2;
    tela_station *stations = calloc((size_t)count, sizeof *stations);
    if (!stations) return tela_out_of_memory(error, "the vessel");
    tela_status status = TELA_OK;
    if (tube->profile.count > 0) {
        status = list_stations(config, &tube->profile, stations, error);
    } else {
        stations[0] = (tela_station){0, tube->radius};
        stations[1] = (tela_station){tube->length, tube->radius};
    }
    for (int i = 0; i < count; i++)
        vessel->narrowest = fmin(vessel->narrowest, M_PI * pow(stations[i].radius, 2));
    if (status == TELA_OK) status = tela_lumen_tube(stations, count, &vessel->lumen, error);
    free(stations);
    return status;
}

/* ---- A fork, or any ---- */

static tela_status make_fork(const tela_config *config, const flow_fork_params *fork,
                             tela_lumen *lumen, tela_error *error)
{
    tela_error cause = {""};
    tela_status status = flow_fork_surface(fork, &lumen->surface, &cause);
    if (status == TELA_OK) status = tela_lumen_enclose(lumen, &cause);
    if (status != TELA_OK) tela_config_blame(config, "geometry.fork", error, "%s", cause.message);
    return status;
}

tela_status flow_build_lumen(const tela_config *config, const tela_device *device,
                             flow_case *vessel, tela_error *error)
{
    const flow_geometry_params *geometry = &((const flow_params *)config->params)->geometry;
    vessel->narrowest = INFINITY;
    vessel->source =
        geometry->surface ? FLOW_SURFACE : (geometry->fork.radius > 0 ? FLOW_FORK : FLOW_TUBE);
    if (vessel->source == FLOW_SURFACE)
        return read_surface(config, geometry, device, &vessel->lumen, error);
    if (geometry->cuts.count + geometry->close.count > 0)
        return tela_config_fail(config, geometry->cuts.count ? "geometry.cuts" : "geometry.close",
                                error, "this is for a surface; give geometry.surface, or drop it");
    return vessel->source == FLOW_FORK ? make_fork(config, &geometry->fork, &vessel->lumen, error)
                                       : make_tube(config, &geometry->tube, vessel, error);
}
