#include "stand_ins.h"

#include <math.h>
#include <unistd.h>

int64_t tela_renderer_version(const tela_renderer *renderer)
{
    (void)renderer;
    return VERSION;
}

tela_status tela_renderer_draw(tela_renderer *renderer, const tela_look *look, tela_image *image,
                               tela_frame_notes *notes, tela_error *error)
{
    if (look->relief > 0) return tela_fail(error, TELA_DEVICE, "the device is lost");
    renderer->draws++;
    while (renderer->held) (void)usleep(1000);
    const int count = image->width * image->height;
    (void)usleep((useconds_t)(1e-3 * renderer->pixel_ns * count));
    for (int i = 0; i < count; i++) image->pixels[i] = PAINT;
    *notes = (tela_frame_notes){VERSION, MOMENT, !renderer->unsettled, NAN, 1, {{1, 5}}};
    return TELA_OK;
}

tela_status tela_renderer_pick(tela_renderer *renderer, const tela_look *look, int width,
                               int height, double x, double y, tela_pick *pick, tela_error *error)
{
    (void)renderer, (void)look, (void)height, (void)error;
    *pick = (tela_pick){
        2 * x < width, {(int64_t)x, (int64_t)y, 3}, {floor(x) + 0.5, floor(y) + 0.5, 3.5}};
    return TELA_OK;
}

static tela_status answer(void *context, tela_question question, const json_t *request,
                          json_t **reply, tela_error *error)
{
    tela_renderer *renderer = context;
    if (question == TELA_ASK_COMMAND && !json_object_get(request, "do"))
        return tela_fail(error, TELA_BAD_INPUT, "do what? \xff");
    renderer->commands += question == TELA_ASK_COMMAND;
    const json_t *moment = json_object_get(request, "moment");
    const int step = moment ? (int)json_integer_value(moment) : MOMENT + 1;
    *reply = json_pack("{si si sf so}", "run", 0, "step", step, "time_s", 0.5 * step, "asked",
                       json_deep_copy(request));
    if (question == TELA_ASK_VALUES) *reply = json_pack("{so si}", "values", *reply, "step", step);
    return *reply ? TELA_OK : tela_out_of_memory(error, "a reply");
}

static void wake(void *context)
{
    ((tela_renderer *)context)->wakes++;
}

tela_viewer_options stand_in_options(tela_renderer *renderer)
{
    static const char *const codes[] = {"none", "healthy", "dead", NULL};
    static const tela_field fields[] = {{"virus", "virions", "how many"}, {"cell", "", "", codes}};
    static const tela_outline outline = {{{40, 30, 20}, 3, 1e-3}, fields, TELA_COUNT(fields)};
    const tela_look look = {
        .camera = {{20, 15, 10}, {0, 0, -1}, {0, 1, 0}, 50},
        .zenith = {0, 0, 1},
        .cut = {{0, 0, 0}, {40, 30, 20}},
        .slice_axis = -1,
        .layer_count = TELA_COUNT(fields),
        .layers = {{.shown = true, .opacity = 0.5, .map = TELA_MAP_SEA, .low = NAN, .high = NAN},
                   {.draw = TELA_DRAW_CELLS, .code_colours = {0, 0x00ff00, 1}, .shown_codes = 6}}};
    return (tela_viewer_options){NULL, 0, &outline, look, renderer, {answer, wake, renderer}};
}
