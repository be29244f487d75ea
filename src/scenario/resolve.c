/* From a tree of settings to the structs that its table describes. */
#include <string.h>

#include "scenario/config.h"
#include "scenario/setting.h"

/* clang-format off */

#define KEY(member, kind) #member, TELA_PARAM_##kind, offsetof(tela_shape, member), NULL, "m"

static const tela_param sphere_table[] = {
    {KEY(centre, VECTOR), "its centre", TELA_SIGNED, .least = 1, .most = 3},
    {KEY(radius, NUMBER), "its radius", TELA_POSITIVE},
    {0}};

static const tela_param box_table[] = {
    {KEY(from, VECTOR), "its lowest corner", TELA_SIGNED, .least = 1, .most = 3},
    {KEY(to, VECTOR), "its highest corner", TELA_SIGNED, .least = 1, .most = 3},
    {0}};

/* clang-format on */

enum { SPHERE, BOX };

const tela_param tela_shape_table[] = {
    [SPHERE] = {"sphere", TELA_PARAM_RECORD, .flags = TELA_OPTIONAL, .children = sphere_table},
    [BOX] = {"box", TELA_PARAM_RECORD, .flags = TELA_OPTIONAL, .children = box_table},
    {0}};

const char *tela_path_beside(tela_arena *arena, const char *file, const char *path)
{
    const char *slash = path[0] == '/' ? NULL : strrchr(file, '/');
    const size_t folder = slash ? (size_t)(slash + 1 - file) : 0;
    const size_t size = strlen(path) + 1;
    char *joined = tela_arena_take(arena, folder + size);
    if (!joined) return NULL;
    memcpy(joined, file, folder);
    memcpy(joined + folder, path, size);
    return joined;
}

/* For settings whose memory is new. */
static void mark_changed(tela_setting *setting)
{
    setting->changed = true;
    for (int i = 0; i < setting->count; i++) mark_changed(setting->children[i]);
}

static tela_status resolve_record(const tela_editor *editor, tela_setting *setting, void *record)
{
    for (int i = 0; i < setting->count; i++)
        TELA_TRY(tela_setting_resolve(editor, setting->children[i], record));
    return TELA_OK;
}

static tela_status check_box(const tela_setting *box, const tela_shape *shape, tela_error *error)
{
    if (shape->from.count != shape->to.count)
        return tela_setting_fail(box, tela_setting_origin(box), error,
                                 "\"from\" has %d lengths and \"to\" has %d; give both as many",
                                 shape->from.count, shape->to.count);
    for (int axis = 0; axis < shape->from.count; axis++)
        if (shape->from.at[axis] >= shape->to.at[axis])
            return tela_setting_fail(box, tela_setting_origin(box), error,
                                     "the box is empty along %c; \"from\" must be below \"to\" on "
                                     "every axis",
                                     "xyz"[axis]);
    return TELA_OK;
}

static tela_status resolve_shape(const tela_editor *editor, tela_setting *setting,
                                 tela_shape *shape)
{
    const tela_setting *box = setting->children[BOX];
    if (setting->children[SPHERE]->given && box->given)
        return tela_setting_fail(setting, tela_setting_origin(box), editor->error,
                                 "has both a sphere and a box; keep one");
    if (!setting->children[SPHERE]->given && !box->given)
        return tela_leaf_read(setting, shape, editor->error);
    memset(shape, 0, sizeof *shape);
    shape->kind = box->given ? TELA_SHAPE_BOX : TELA_SHAPE_SPHERE;
    for (int i = 0; i < setting->count; i++) mark_changed(setting->children[i]);
    TELA_TRY(resolve_record(editor, setting, shape));
    return box->given ? check_box(box, shape, editor->error) : TELA_OK;
}

static tela_status resolve_list(const tela_editor *editor, tela_setting *setting, tela_list *list)
{
    const size_t count = (size_t)setting->count;
    const size_t item_size = setting->param->item_size;
    char *items = tela_arena_take(editor->arena, count * item_size);
    const char **names = tela_arena_take(editor->arena, count * sizeof *names);
    if (!items || !names) return tela_out_of_memory(editor->error, "a scenario");
    for (size_t i = 0; i < count; i++) {
        names[i] = setting->children[i]->name;
        mark_changed(setting->children[i]);
        TELA_TRY(tela_setting_resolve(editor, setting->children[i], items + i * item_size));
    }
    list->items = items;
    list->names = setting->param->type == TELA_PARAM_MAP ? names : NULL;
    list->count = setting->count;
    return TELA_OK;
}

/* A path in a file starts from that file's folder. One in an override, which has no line, starts
 * from the current folder. */
static tela_status resolve_path(const tela_editor *editor, tela_setting *leaf, const char **path)
{
    TELA_TRY(tela_leaf_read(leaf, (void *)path, editor->error));
    leaf->path = NULL;
    if (strcmp(*path, "none") != 0) {
        const tela_origin origin = leaf->value->origin;
        leaf->path = tela_path_beside(editor->arena, origin.line > 0 ? origin.source : "", *path);
        if (!leaf->path) return tela_out_of_memory(editor->error, "a scenario");
    }
    *path = leaf->path;
    return TELA_OK;
}

tela_status tela_setting_resolve(const tela_editor *editor, tela_setting *setting, void *record)
{
    if (!setting->changed || !tela_setting_is_present(setting)) return TELA_OK;
    setting->changed = false;
    void *value = (char *)record + setting->param->offset;
    if (setting->param->type == TELA_PARAM_PATH) return resolve_path(editor, setting, value);
    if (tela_setting_is_leaf(setting)) return tela_leaf_read(setting, value, editor->error);
    switch (setting->param->type) {
    case TELA_PARAM_RECORD: return resolve_record(editor, setting, value);
    case TELA_PARAM_SHAPE: return resolve_shape(editor, setting, value);
    case TELA_PARAM_LIST:
    case TELA_PARAM_MAP: return resolve_list(editor, setting, value);
    default: return TELA_OK; /* an event's changes are checked when they apply */
    }
}
