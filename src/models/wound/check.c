/* Refuses a wound scenario that cannot run, and outlines one that can. */
#include <stdio.h>

#include "models/wound/state.h"
#include "rules/columns.h"
#include "space/shape.h"

/* In patches, so that a site within a layer, and the one above it, have 31 bits. */
static const double largest_layer = 1e9;

static const char *const axis_names[3] = {"deep", "long", "high"};

/* Far past anything living, and well inside what the arithmetic holds. */
static const double longest_move = 1e6, most_visits = 1e6, widest_spread = 1e4,
                    most_half_effects = 1e9;

typedef struct {
    char text[160];
} key_name;

#define KEY_NAME(name, ...) (void)snprintf((name).text, sizeof(name).text, __VA_ARGS__)

static tela_status check_size(const tela_config *config, tela_error *error)
{
    const wound_params *params = config->params;
    const tela_vector *size = &params->tissue.size;
    double patches = 1;
    for (int axis = 0; axis < 3 && axis < size->count; axis++) {
        const double count = wound_patches_in(params, size->at[axis]);
        if (count < 1)
            return tela_config_fail(config, "tissue.size", error,
                                    "the tissue is %g um %s, under half a patch of %g um; make it "
                                    "larger, or tissue.patch smaller",
                                    size->at[axis], axis_names[axis], params->tissue.patch);
        if (count > WOUND_LONGEST_AXIS)
            return tela_config_fail(config, "tissue.size", error,
                                    "the tissue is %s patches %s, and the most that memory is laid "
                                    "out for is %d; make it smaller, or tissue.patch larger",
                                    tela_count_label(count).text, axis_names[axis],
                                    WOUND_LONGEST_AXIS);
        if (axis < 2) patches *= count;
    }
    if (patches > largest_layer)
        return tela_config_fail(config, "tissue.size", error,
                                "a layer has %s patches, and the most that memory is laid out for "
                                "is %s; make it smaller, or tissue.patch larger",
                                tela_count_label(patches).text,
                                tela_count_label(largest_layer).text);
    if (params->wound.size.count < size->count)
        return tela_config_fail(
            config, "wound.size", error,
            "a wound in 3-D tissue needs three sizes; give [depth, length, height]");
    if (params->wound.centre.count == 1 && size->count == 3)
        return tela_config_fail(config, "wound.centre", error,
                                "a centre in 3-D tissue needs two numbers; give [along, up]");
    return TELA_OK;
}

static tela_status check_crowding(const tela_config *config, const wound_anatomy *anatomy,
                                  tela_error *error)
{
    const wound_params *params = config->params;
    const double most = wound_densest(anatomy);
    if (most <= 1) return TELA_OK;
    int densest = 0;
    for (int kind = 0; kind < KINDS; kind++)
        densest = anatomy->agents[kind] > anatomy->agents[densest] ? kind : densest;
    key_name key;
    KEY_NAME(key, "cells.%s.density", wound_kind_names[densest]);
    return tela_config_fail(
        config, key.text, error,
        "the cells do not fit: the most crowded tissue needs %.3g agents on a patch, which holds "
        "one; use a smaller tissue.patch (about %.2g um) or a larger cells.per_agent (about %.2g)",
        most, params->tissue.patch / cbrt(2 * most), 2 * most * params->cells.per_agent);
}

static tela_status check_anatomy(const tela_config *config, const wound_anatomy *anatomy,
                                 tela_error *error)
{
    const wound_params *params = config->params;
    if (anatomy->plan.epithelium >= anatomy->plan.size[0])
        return tela_config_fail(config, "tissue.size", error,
                                "the epithelium takes all %d patches of the depth; make the tissue "
                                "deeper, or tissue.epithelium thinner",
                                anatomy->plan.size[0]);
    if (anatomy->tissue_patches == 0)
        return tela_config_fail(
            config, "tissue.capillaries.radius", error,
            "the capillaries leave no tissue; make them narrower, or space them further apart");
    if (!wound_has_tissue_in(anatomy, &anatomy->zone))
        return tela_config_fail(
            config, params->wound.centre.count > 0 ? "wound.centre" : "wound.size", error,
            "the wound holds no patch of tissue; centre it on the surface and make it a few "
            "patches of %g um across",
            params->tissue.patch);
    return check_crowding(config, anatomy, error);
}

tela_region wound_event_region(const wound_params *params, const wound_plan *plan,
                               const tela_event *event)
{
    return tela_shape_region(&event->shape, params->tissue.patch * 1e-6, plan->size,
                             plan->dimensions);
}

static tela_status check_places(const tela_config *config, const wound_anatomy *anatomy,
                                tela_error *error)
{
    const wound_params *params = config->params;
    const wound_plan *plan = &anatomy->plan;
    key_name key, world;
    KEY_NAME(world, "[depth, along%s] within %s", plan->dimensions == 3 ? ", up" : "",
             tela_extent_label(params->tissue.patch * 1e-6, plan->size, plan->dimensions).text);

    for (int probe = 0; probe < config->probes.count; probe++) {
        tela_point patch;
        KEY_NAME(key, "probes.%s", config->probes.names[probe]);
        if (!tela_probe_point(config, probe, params->tissue.patch * 1e-6, plan->size,
                              plan->dimensions, &patch))
            return tela_config_fail(config, key.text, error,
                                    "the probe is not a point of the tissue; give %s", world.text);
    }
    for (int i = 0; i < config->event_count; i++) {
        const tela_event *event = &config->events[i];
        if (!tela_event_is_act(event)) continue;
        KEY_NAME(key, "%s", tela_event_key(event).text);
        if (tela_shape_dimensions(&event->shape) < plan->dimensions)
            return tela_config_fail(config, key.text, error,
                                    "an injury in 3-D tissue needs three coordinates; give %s",
                                    world.text);
        const tela_region region = wound_event_region(params, plan, event);
        if (!wound_has_tissue_in(anatomy, &region))
            return tela_config_fail(config, key.text, error,
                                    "the injury holds no patch of tissue; make it larger, or place "
                                    "it under the epithelium at %s",
                                    world.text);
    }
    return TELA_OK;
}

/* ---- Rates, at time zero and after each event ---- */

typedef struct {
    const tela_config *config;
    int event;
} moment;

/* A number that several keys make up, and the one of them that is likeliest to be at fault. */
typedef struct {
    const char *section, *name, *leaf;
    const char *what, *others;
    double value, most;
} limit;

static tela_status check_limit(moment when, limit check, tela_error *error)
{
    if (check.value <= check.most) return TELA_OK;
    key_name key, event;
    KEY_NAME(key, "%s%s%s", check.section, check.name, check.leaf);
    if (when.event >= 0)
        KEY_NAME(event, "%s", tela_event_key(&when.config->events[when.event]).text);
    return tela_config_fail(
        when.config, when.event >= 0 ? event.text : key.text, error,
        "one step comes to %.3g %s, and the most is %.3g; check the values and units of %s, %s",
        check.value, check.what, check.most, key.text, check.others);
}

static tela_status check_rates(moment when, const wound_anatomy *anatomy, tela_error *error)
{
    const char *const scales = "step and tissue.patch";
    const wound_params *params = wound_params_after(when.config, when.event);
    const wound_rules rules = wound_rules_of(params, anatomy);
    TELA_TRY(check_limit(
        when, (limit){"cells.", "reach", "", "patches", "tissue.patch", rules.reach, longest_move},
        error));
    for (int k = 0; k < rules.breeds; k++) {
        if (k == PLATELET) continue;
        const wound_kind *kind = &rules.kinds[k];
        const wound_reach reach = wound_reach_of(params, &rules, k);
        const char *section = k < KINDS ? "cells." : "kinds.";
        const char *name = k < KINDS ? wound_kind_names[k] : params->kinds.names[k - FIRST_ADDED];
        const limit limits[] = {
            {section, name, ".motility", "patches", scales, reach.jump, longest_move},
            {section, name, ".speed", "patches", scales, reach.drift, longest_move},
            {section, name, ".work", "visits", "cells.per_agent and step", kind->visits,
             most_visits},
        };
        for (int i = 0; i < TELA_COUNT(limits); i++) TELA_TRY(check_limit(when, limits[i], error));
    }
    for (int c = 0; c < CHEMICALS; c++) {
        const tela_chemical_rates rates = wound_chemical_rates(params, &rules, c);
        const char *name = wound_chemical_names[c];
        const limit limits[] = {
            {"chemicals.", name, ".diffusivity", "patches", scales, rates.spread, widest_spread},
            {"chemicals.", name, ".half_effect", "half effects secreted",
             "its baseline and what secretes it", rates.most_secreted * rules.per_half_effect.at[c],
             most_half_effects},
        };
        for (int i = 0; i < TELA_COUNT(limits); i++) TELA_TRY(check_limit(when, limits[i], error));
    }
    return TELA_OK;
}

static void warn_of_diffusion(const tela_config *config, const wound_anatomy *anatomy,
                              const tela_device *device)
{
    const wound_params *params = config->params;
    const wound_rules rules = wound_rules_of(params, anatomy);
    double least_spread = INFINITY;
    for (int c = 0; c < CHEMICALS; c++)
        least_spread = fmin(least_spread, wound_chemical_rates(params, &rules, c).spread);
    if (anatomy->plan.dimensions == 3 && anatomy->plan.size[2] < least_spread / 2)
        tela_warn(device, "the tissue is so thin that its signals leak out within a step; for a "
                          "sheet that keeps them, give tissue.size only two lengths");
}

static void warn_of_recruitment(const tela_config *config, const wound_anatomy *anatomy,
                                const tela_device *device)
{
    double most = 0;
    for (int event = -1; event < config->event_count; event++) {
        const wound_rules rules = wound_rules_of(wound_params_after(config, event), anatomy);
        double at_full = 0;
        WOUND_EACH_LEUKOCYTE(breed, &rules) at_full += wound_recruitment(&rules.kinds[breed], 1);
        most = fmax(most, at_full);
    }
    if (anatomy->capillary_patches == 0)
        tela_warn(device, "the tissue holds no capillary, so no leukocyte can arrive; a smaller "
                          "tissue.capillaries.spacing would give it some");
    if (most > 1)
        tela_warn(device,
                  "at full signal a capillary patch would give %.3g leukocytes in a step, and it "
                  "gives at most one; a shorter step or wider capillaries would lift that limit",
                  most);
}

static tela_status add_derived(const tela_config *config, const wound_anatomy *anatomy,
                               json_t *derived, tela_error *error)
{
    const wound_rules rules = wound_rules_of(config->params, anatomy);
    const tela_diffusion_layout layout = wound_diffusion_layout(config, anatomy, 0);
    int spacing = layout.spacing[0];
    for (int c = 0; c < CHEMICALS; c++) spacing = tela_min(spacing, layout.spacing[c]);
    const double patch = wound_params_after(config, -1)->tissue.patch,
                 *centre = anatomy->zone.centre;
    json_t *numbers = json_pack(
        "{sI sI sI sI sI sf si si}", "tissue_patches", (json_int_t)anatomy->tissue_patches,
        "capillary_patches", (json_int_t)anatomy->capillary_patches, "neutrophils",
        (json_int_t)llround(anatomy->agents[NEUTROPHIL]), "macrophages",
        (json_int_t)llround(anatomy->agents[MACROPHAGE]), "fibroblasts",
        (json_int_t)llround(anatomy->agents[FIBROBLAST]), "wound_along_um", centre[1] * patch,
        "longest_move_patches", wound_longest_move(&rules) - 1, "spline_spacing_patches", spacing);
    bool added = json_object_update_new(derived, numbers) == 0;
    if (added && anatomy->plan.dimensions == 3)
        added = json_object_set_new(derived, "wound_up_um", json_real(centre[2] * patch)) == 0;
    return added ? TELA_OK : tela_out_of_memory(error, "the derived numbers");
}

/* The zone, and as far around it as a signal is commonly sensed. */
static tela_box focus_of(const wound_params *params, const wound_anatomy *anatomy)
{
    const int margin = (int)fmin(wound_patches_in(params, 1000), WOUND_LONGEST_AXIS);
    return wound_box_of(tela_span_around(anatomy->zone.span, margin, anatomy->plan.size));
}

tela_status wound_check(const tela_config *config, const tela_device *device, tela_outline *outline,
                        json_t *derived, tela_error *error)
{
    const wound_params *params = config->params;
    TELA_TRY(check_size(config, error));
    const wound_anatomy anatomy = wound_anatomy_of(params);
    TELA_TRY(check_anatomy(config, &anatomy, error));
    TELA_TRY(check_places(config, &anatomy, error));
    for (int event = -1; event < config->event_count; event++)
        TELA_TRY(check_rates((moment){config, event}, &anatomy, error));
    const tela_terrain terrain = wound_terrain(config, &anatomy);
    TELA_TRY(tela_signals_check(config, &terrain, error));
    int columns = 0;
    TELA_TRY(tela_count_columns(config, wound_name_columns, &columns, error));

    const tela_field_list *fields = &((const wound_field_list *)config->prepared)->fields;
    const int *size = anatomy.plan.size;
    *outline = (tela_outline){
        .lattice = {{size[0], size[1], size[2]},
                    anatomy.plan.dimensions,
                    params->tissue.patch * 1e-6},
        .fields = fields->at,
        .field_count = fields->count,
        .column_count = columns,
        .focus = focus_of(params, &anatomy),
        .memory_bytes = wound_memory_estimate(config, &anatomy),
        .size_key = "tissue.size",
        .size_advice = params->diffusion.method == DIFFUSION_EXACT
                           ? "try a smaller tissue.size, or diffusion.method: splines"
                           : "try a smaller tissue.size or a larger tissue.patch",
        .sharing = wound_sharing(device),
    };
    if (outline->memory_bytes <= (double)device->memory_limit) {
        warn_of_recruitment(config, &anatomy, device);
        warn_of_diffusion(config, &anatomy, device);
    }
    return add_derived(config, &anatomy, derived, error);
}
