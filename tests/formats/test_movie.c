/* How writing fails. What it writes is read back by Pillow, in tests/view. */
#include "formats/scratch.h"

#include "formats/movie.h"

static tela_status write_movie(tela_movie_kind kind, tela_error *error)
{
    enum { SIDE = 32, FRAMES = 3 };
    tela_colour pixels[SIDE * SIDE];
    for (uint32_t i = 0; i < SIDE * SIDE; i++) pixels[i] = i * 2654435761U >> 8;
    tela_movie *movie = NULL;
    tela_status status =
        tela_movie_open("movie", (tela_movie_plan){kind, SIDE, SIDE, FRAMES, 5}, &movie, error);
    for (int frame = 0; status == TELA_OK && frame < FRAMES; frame++)
        status = tela_movie_add(movie, &(tela_image){SIDE, SIDE, pixels}, error);
    return tela_movie_close(movie, status, error);
}

static void a_full_disk_leaves_the_earlier_file(void **state)
{
    (void)state;
    for (tela_movie_kind kind = TELA_MOVIE_AVI; kind <= TELA_MOVIE_PNG; kind++) {
        assert_ok(write_movie(kind, &error));
        struct stat about;
        assert_int_equal(stat("movie", &about), 0);
        assert_ok(tela_file_write("movie", "earlier", 7, &error));
        for (off_t bytes = about.st_size - 1; bytes >= 0; bytes -= 211) {
            tela_error cause;
            const rlim_t limit = limit_file_size((rlim_t)bytes);
            const tela_status status = write_movie(kind, &cause);
            limit_file_size(limit);
            assert_int_equal(status, TELA_IO);
            assert_string_equal(cause.message, "cannot write \"movie\": File too large");
            assert_string_equal(contents("movie"), "earlier");
            assert_false(exists("movie" TELA_PARTIAL));
        }
    }
}

static void a_second_writer_is_refused_and_harms_nothing(void **state)
{
    (void)state;
    tela_colour pixel = 0;
    tela_movie *first = NULL;
    struct stat begun, ended;
    assert_ok(
        tela_movie_open("movie", (tela_movie_plan){TELA_MOVIE_AVI, 1, 1, 1, 5}, &first, &error));
    assert_ok(tela_movie_add(first, &(tela_image){1, 1, &pixel}, &error));
    assert_int_equal(stat("movie" TELA_PARTIAL, &begun), 0);
    assert_fails(write_movie(TELA_MOVIE_PNG, &error), TELA_BAD_INPUT, "another command is writing");
    assert_int_equal(stat("movie" TELA_PARTIAL, &ended), 0);
    assert_int_equal(ended.st_size, begun.st_size);
    assert_ok(tela_movie_close(first, TELA_OK, &error));
    assert_ok(write_movie(TELA_MOVIE_PNG, &error));
}

static void what_a_killed_writer_left_is_replaced(void **state)
{
    (void)state;
    static const char left[1 << 16] = "x";
    struct stat about;
    assert_ok(tela_file_write("movie" TELA_PARTIAL, left, sizeof left, &error));
    assert_ok(write_movie(TELA_MOVIE_AVI, &error));
    assert_int_equal(stat("movie", &about), 0);
    assert_true(about.st_size < (off_t)sizeof left);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_full_disk_leaves_the_earlier_file),
                                       scratch_test(a_second_writer_is_refused_and_harms_nothing),
                                       scratch_test(what_a_killed_writer_left_is_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
