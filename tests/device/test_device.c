#include "devices.h"

static void a_growing_array_keeps_what_it_held(void **state)
{
    tela_device *device = open_or_skip(*state);
    enum { LARGE = 1 << 19 };
    static int32_t back[LARGE];
    const int32_t first[] = {3, 1, 4};
    int32_t *array = NULL;
    assert_ok(tela_device_store(device, &array, first, sizeof first, "digits", &error));
    assert_ok(tela_device_reserve(device, &array, sizeof back, "digits", &error));
    memset(back, 1, sizeof back);
    assert_ok(tela_device_fetch(device, back, array, sizeof back, &error));
    for (int i = 0; i < LARGE; i++) assert_int_equal(back[i], i < 3 ? first[i] : 0);
    assert_int_equal(device->used_bytes, sizeof back);
    assert_int_equal(device->peak_bytes, sizeof back + sizeof first);
    tela_device_release(device, &array);
    assert_null(array);
    assert_int_equal(device->used_bytes, 0);
    tela_device_close(device);
}

static void passing_the_limit_names_the_array_and_loses_nothing(void **state)
{
    tela_options options = *(const tela_options *)*state;
    options.memory_limit = 1000;
    tela_device *device = open_or_skip(&options);
    char *array = NULL, back[5];
    assert_ok(tela_device_store(device, &array, "kept", sizeof back, "the cells", &error));
    assert_fails(tela_device_reserve(device, &array, 1001, "the cells", &error), TELA_NO_MEMORY,
                 "the cells need");
    assert_ok(tela_device_fetch(device, back, array, sizeof back, &error));
    assert_string_equal(back, "kept");
    tela_device_close(device);
}

/* A GPU has other ways for short transfers in whole words. Each is checked against its neighbours.
 */
static void transfers_of_any_length_and_alignment_arrive_in_order(void **state)
{
    tela_device *device = open_or_skip(*state);
    enum { ROOM = 8192 };
    static const size_t lengths[] = {1, 3, 4, 128, 132, 2047, 2048, 2052, 4096, 4100};
    static unsigned char expected[ROOM], back[ROOM];
    unsigned char *array = NULL;
    memset(expected, 7, sizeof expected);
    assert_ok(tela_device_store(device, &array, expected, ROOM, "bytes", &error));
    for (size_t turn = 0; turn < 8 * (size_t)TELA_COUNT(lengths); turn++) {
        const size_t length = lengths[turn / 8], first = turn % 8;
        for (size_t i = 0; i < length; i++)
            expected[first + i] = (unsigned char)(1 + (turn + i) % 251);
        assert_ok(tela_device_send(device, array + first, expected + first, length, &error));
        memset(expected + first + 4, 0, length / 2);
        assert_ok(tela_device_zero(device, array + first + 4, length / 2, &error));
        assert_ok(tela_device_fetch(device, back, array + first, length, &error));
        assert_memory_equal(back, expected + first, length);
        assert_ok(tela_device_fetch(device, back, array, ROOM, &error));
        assert_memory_equal(back, expected, ROOM);
    }
    tela_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(a_growing_array_keeps_what_it_held),
        ON_EACH_DEVICE(transfers_of_any_length_and_alignment_arrive_in_order),
        ON_EACH_DEVICE(passing_the_limit_names_the_array_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
