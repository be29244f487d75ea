#include "models/look.h"

#include <math.h>

static const tela_colour code_colours[] = {0x3a4050, 0x56b4e9, 0xe69f00, 0x009e73,
                                           0xf0e442, 0xcc79a7, 0xd55e00, 0x0072b2};

static tela_layer plain_layer(const tela_field *field)
{
    tela_layer layer = {
        .opacity = 0.4, .map = TELA_MAP_EMBER, .colour = 0xffffff, .low = NAN, .high = NAN};
    if (!field->codes) return layer;
    layer.draw = TELA_DRAW_SOLID;
    layer.opacity = 0.8;
    for (int code = 0; code < TELA_MOST_CODES && field->codes[code]; code++) {
        layer.code_colours[code] = code_colours[code % TELA_COUNT(code_colours)];
        layer.code_opacities[code] = 1;
        layer.shown_codes |= (uint32_t)(code > 0) << code;
    }
    return layer;
}

bool tela_normalise(double vector[3])
{
    const double length = sqrt(tela_vector_dot(vector, vector));
    if (length < 1e-6) return false;
    for (int axis = 0; axis < 3; axis++) vector[axis] /= length;
    return true;
}

bool tela_camera_square_up(tela_camera *camera)
{
    const double lean = tela_vector_dot(camera->up, camera->forward);
    for (int axis = 0; axis < 3; axis++) camera->up[axis] -= lean * camera->forward[axis];
    return tela_normalise(camera->up);
}

void tela_look_along(tela_look *look, const double forward[3], const double up[3])
{
    tela_camera *camera = &look->camera;
    memcpy(camera->forward, forward, sizeof camera->forward);
    memcpy(camera->up, up, sizeof camera->up);
    (void)tela_normalise(camera->forward); /* both are a model's constants */
    (void)tela_camera_square_up(camera);
}

void tela_look_at(tela_look *look, tela_box box)
{
    const double widest = 1.45, margin = 1.12;
    tela_camera *camera = &look->camera;
    double width = 0, height = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        const double length = (double)(box.to[axis] - box.from[axis]);
        camera->target[axis] = (double)box.from[axis] + length / 2;
        height += length * fabs(camera->up[axis]);
        width += length * fabs(camera->forward[next] * camera->up[last] -
                               camera->forward[last] * camera->up[next]);
    }
    camera->span = margin * fmax(height, width / widest);
}

tela_look tela_opening_look(const tela_model *model, const tela_config *config,
                            const tela_outline *outline)
{
    static const double from_above[3] = {0, 0, -1}, north[3] = {0, 1, 0},
                        aslant[3] = {-0.45, 0.75, -0.5};
    const int64_t *size = outline->lattice.size;
    tela_look look = {.zenith = {0, 0, 1},
                      .cut.to = {size[0], size[1], size[2]},
                      .slice_axis = -1,
                      .layer_count = tela_min(outline->field_count, TELA_MOST_LAYERS)};
    if (outline->lattice.dimensions == 2)
        tela_look_along(&look, from_above, north);
    else
        tela_look_along(&look, aslant, look.zenith);
    tela_look_at(&look, look.cut);
    for (int field = 0; field < look.layer_count; field++)
        look.layers[field] = plain_layer(&outline->fields[field]);
    if (model->scene)
        model->scene->open(config, outline, &look);
    else
        look.layers[0].shown = look.layer_count > 0;
    return look;
}
