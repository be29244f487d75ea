/* Looks as clients send them, and as the server remembers them. */
#include "check.h"
#include "stand_ins.h"
#include "view/look_json.h"
#include "view/server_looks.h"

static tela_status change(const char *text, tela_look *look, tela_error *error)
{
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    require(json, "not JSON: %s", text);
    const tela_status status =
        tela_look_from_json(json, stand_in_options(NULL).outline, look, error);
    json_decref(json);
    return status;
}

static void a_look_changes_only_where_named_and_survives_json(void **state)
{
    (void)state;
    const tela_viewer_options options = stand_in_options(NULL);
    tela_look look = options.look;
    assert_ok(change("{\"camera\":{\"forward\":[3,0,0],\"up\":[1,0,1]},\"theme\":\"light\","
                     "\"cut\":{\"to\":[9,8,7]},\"slice\":{\"axis\":2,\"at\":19},\"layers\":["
                     "{\"field\":\"cell\",\"codes\":[{\"shown\":true},{\"shown\":false}]},"
                     "{\"field\":\"virus\",\"colour\":\"#Ff0010\",\"high\":4,\"log\":true}]}",
                     &look, &error));
    assert_near(look.camera.forward[0], 1, 0);
    assert_near(look.camera.up[2], 1, 0);
    assert_near(look.camera.span, 50, 0);
    assert_true(look.light && look.slice_axis == 2 && look.slice_at == 19 && look.cut.to[1] == 8);
    assert_int_equal(look.layers[1].shown_codes, 5);
    assert_int_equal(look.layers[0].map, TELA_MAP_NONE);
    assert_int_equal(look.layers[0].colour, 0xff0010);
    assert_true(isnan(look.layers[0].low) && look.layers[0].high == 4 && look.layers[0].log);

    const tela_look both[2] = {look, options.look};
    for (int i = 0; i < 2; i++) {
        tela_look other = both[1 - i];
        json_t *written = tela_look_to_json(&both[i], options.outline);
        assert_ok(tela_look_from_json(written, options.outline, &other, &error));
        json_t *again = tela_look_to_json(&other, options.outline);
        assert_true(json_equal(written, again));
        json_decref(written);
        json_decref(again);
    }
}

static void a_wrong_look_is_refused_whole(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"3", "look: expected an object"},
        {"{\"camra\":{}}", "did you mean \"camera\""},
        {"{\"camera\":{\"target\":[1,2]}}", "target: expected three numbers"},
        {"{\"camera\":{\"target\":[1,2,1e300]}}", "target: expected three numbers"},
        {"{\"camera\":{\"forward\":[0,0,0]}}", "forward: expected a direction"},
        {"{\"camera\":{\"span\":1,\"up\":[0,0,2]}}", "up lies along forward"},
        {"{\"cut\":{\"to\":[40,31,20]}}", "along y, expected 0 <= from < to <= 30"},
        {"{\"cut\":{\"from\":[40,0,0]}}", "along x"},
        {"{\"slice\":{\"axis\":2,\"at\":20}}", "at: expected a whole number from 0 to 19"},
        {"{\"slice\":{\"axis\":2}}", "both axis and at"},
        {"{\"layers\":[{}]}", "each needs a field"},
        {"{\"layers\":[{\"field\":\"viris\"}]}", "did you mean \"virus\""},
        {"{\"layers\":[{\"field\":\"virus\",\"map\":\"jet\"}]}", "map: there is no \"jet\""},
        {"{\"layers\":[{\"field\":\"virus\",\"colour\":\"#12345\"}]}", "virus: colour"},
        {"{\"layers\":[{\"field\":\"virus\",\"opacity\":2}]}", "from 0 to 1"},
        {"{\"layers\":[{\"field\":\"virus\",\"low\":2,\"high\":2}]}", "less than high"},
        {"{\"layers\":[{\"field\":\"virus\",\"draw\":\"cells\"}]}", "is for codes"},
        {"{\"layers\":[{\"field\":\"cell\",\"codes\":[{},{},{},{}]}]}", "at most 3"}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        tela_look look = stand_in_options(NULL).look;
        assert_fails(change(cases[i][0], &look, &error), TELA_BAD_INPUT, cases[i][1]);
        assert_near(look.camera.span, 50, 0);
    }
}

static void a_moving_camera_does_not_push_out_another_tab(void **state)
{
    (void)state;
    for (int draft = 0; draft < 2; draft++) {
        tela_recent_looks recent = {PTHREAD_MUTEX_INITIALIZER};
        tela_look look = stand_in_options(NULL).look;
        tela_recent_looks_add(&recent, &look, false, 100);
        for (int i = 1; i <= 20; i++) {
            look.camera.span = i;
            tela_recent_looks_add(&recent, &look, draft, 100 + 0.1 * i);
        }
        tela_look list[TELA_MOST_LOOKS];
        const int count = tela_recent_looks_list(&recent, 102, list);
        assert_int_equal(count, draft ? 2 : TELA_MOST_LOOKS);
        assert_near(list[0].camera.span, 20, 0);
        assert_near(list[count - 1].camera.span, 50, 0);
    }
}

static void looks_expire_unless_a_client_is_there(void **state)
{
    (void)state;
    tela_recent_looks recent = {PTHREAD_MUTEX_INITIALIZER};
    tela_look list[TELA_MOST_LOOKS];
    tela_look look = stand_in_options(NULL).look;
    assert_false(tela_recent_looks_keep(&recent, 99));
    tela_recent_looks_add(&recent, &look, false, 100);
    look.layers[1].shown = true;
    tela_recent_looks_add(&recent, &look, false, 101);
    tela_recent_looks_add(&recent, &look, false, 102);
    assert_false(tela_recent_looks_keep(&recent, 105));
    assert_int_equal(tela_recent_looks_list(&recent, 108, list), 2);
    assert_int_equal(tela_recent_looks_list(&recent, 110, list), 0);
    assert_true(tela_recent_looks_keep(&recent, 111));
    assert_int_equal(tela_recent_looks_list(&recent, 111, list), 2);
    tela_recent_looks_add(&recent, &look, false, 112);
    assert_int_equal(tela_recent_looks_list(&recent, 112, list), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_look_changes_only_where_named_and_survives_json),
        cmocka_unit_test(a_wrong_look_is_refused_whole),
        cmocka_unit_test(a_moving_camera_does_not_push_out_another_tab),
        cmocka_unit_test(looks_expire_unless_a_client_is_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
