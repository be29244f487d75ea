#include "formats/scratch.h"

static void a_file_is_replaced_whole(void **state)
{
    (void)state;
    assert_ok(tela_file_write("note", "a long one", 10, &error));
    assert_ok(tela_file_write("note", "short", 5, &error));
    assert_string_equal(contents("note"), "short");
    assert_false(exists("note" TELA_PARTIAL));
}

static void a_full_disk_leaves_the_old_file(void **state)
{
    (void)state;
    assert_ok(tela_file_write("note", "old", 3, &error));
    tela_error cause;
    const rlim_t limit = limit_file_size(4);
    const tela_status status = tela_file_write("note", "far too long", 12, &cause);
    limit_file_size(limit);
    assert_int_equal(status, TELA_IO);
    assert_string_equal(cause.message, "cannot write \"note\": File too large");
    assert_string_equal(contents("note"), "old");
    assert_false(exists("note" TELA_PARTIAL));
}

static void a_bad_path_is_named(void **state)
{
    (void)state;
    assert_fails(tela_file_write("nowhere/note", "", 0, &error), TELA_IO, "\"nowhere/note\": No");
    tela_path path;
    assert_fails(tela_path_format(&path, &error, "%5000s", ""), TELA_BAD_INPUT, "is too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_file_is_replaced_whole),
                                       scratch_test(a_full_disk_leaves_the_old_file),
                                       scratch_test(a_bad_path_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
