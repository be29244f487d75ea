#include "view/meshes.h"

#include "space/shape.h"

/* In points. A picture has one or two million pixels. */
static const double budgets[] = {
    [TIER_WHOLE] = 1.5e6, [TIER_ACTIVE] = 2e6, [TIER_ROUGH] = 5e6, [TIER_CLOSE] = 3e6};

tela_mesh tela_mesh_over(tela_span span, int stride)
{
    tela_mesh mesh = {span, stride};
    if (tela_span_points(&span) == 0 || stride == 0) return (tela_mesh){0};
    for (int axis = 0; axis < 3; axis++) {
        const int middle = (stride - 1) / 2, last = span.to[axis] - 1;
        const int first = (span.from[axis] - middle + stride - 1) / stride * stride + middle;
        mesh.first[axis] = first <= last ? first : (span.from[axis] + last) / 2;
        mesh.count[axis] = (last - mesh.first[axis]) / stride + 1;
    }
    return mesh;
}

tela_mesh tela_tier_over(const tela_mesh tiers[TIERS], int tier, tela_span span)
{
    tela_mesh mesh = tela_mesh_over(span, 1);
    while ((double)tela_mesh_points(&mesh) > budgets[tela_min(tier, TIER_CLOSE)])
        mesh = tela_mesh_over(span, mesh.stride + 1 + mesh.stride / 8);
    /* What changes must have a plate of its own. */
    for (int before = 0; tier > TIER_ACTIVE && before < tier; before++)
        if (tela_span_covers(tiers[before].span, span) && tiers[before].stride <= mesh.stride)
            return (tela_mesh){0};
    return mesh;
}

tela_span tela_look_span(const tela_look *look, tela_span lattice)
{
    tela_span span = tela_box_span(look->cut);
    if (look->slice_axis >= 0) {
        span.from[look->slice_axis] = (int)look->slice_at;
        span.to[look->slice_axis] = (int)look->slice_at + 1;
    }
    return tela_span_overlap(span, lattice);
}

/* It moves in jumps, so that a small pan needs no new plates, and no orbit does. */
tela_mesh tela_close_tier(const tela_mesh tiers[TIERS], const tela_look *look)
{
    const double jump = exp2(ceil(log2(fmax(look->camera.span, 16) / 8)));
    const double reach = jump * ceil(look->camera.span / jump);
    tela_span seen;
    for (int axis = 0; axis < 3; axis++) {
        const double middle = jump * round(look->camera.target[axis] / jump);
        seen.from[axis] = (int)fmin(fmax(middle - reach, 0), TELA_FAR);
        seen.to[axis] = (int)fmin(fmax(middle + reach, 0), TELA_FAR);
    }
    return tela_tier_over(tiers, TIER_CLOSE,
                          tela_span_overlap(seen, tela_look_span(look, tiers[TIER_WHOLE].span)));
}
