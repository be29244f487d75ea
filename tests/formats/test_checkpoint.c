#include "formats/scratch.h"

#include <fcntl.h>

#include "formats/checkpoint.h"

typedef struct {
    int32_t at[3];
    uint8_t kind;
    double age;
} cell;

/* The same, as a later release might have it. */
typedef struct {
    int32_t at[3];
    float health;
    double age;
    uint16_t kind;
} later_cell;

static const tela_member members[] = {{TELA_MEMBER(cell, at, INT32)},
                                      {TELA_MEMBER(cell, kind, UINT8)},
                                      {TELA_MEMBER(cell, age, FLOAT64)},
                                      {0}};
static const tela_table tables[] = {{"even", sizeof(cell), members},
                                    {"odd", sizeof(cell), members},
                                    {"none", sizeof(cell), members},
                                    {0}};

static const tela_member later_members[] = {{TELA_MEMBER(later_cell, at, INT32)},
                                            {TELA_MEMBER(later_cell, health, FLOAT32)},
                                            {TELA_MEMBER(later_cell, age, FLOAT64)},
                                            {TELA_MEMBER(later_cell, kind, UINT16)},
                                            {0}};
static const tela_table later_tables[] = {{"even", sizeof(later_cell), later_members},
                                          {"odd", sizeof(later_cell), later_members},
                                          {"new", sizeof(later_cell), later_members},
                                          {0}};

static tela_status pour_cells(void *count, tela_sink sink, tela_error *error)
{
    for (int i = 0; i < *(int *)count; i++) {
        const cell next = {{i, -i, 7}, (uint8_t)i, i / 4.0};
        TELA_TRY(sink.put(sink.context, i % 2, &next, 1, error));
    }
    return TELA_OK;
}

static tela_status write_cells(int count, tela_error *error)
{
    json_t *notes = json_pack("{si ss}", "count", count, "model", "cells");
    tela_draft *draft = NULL;
    tela_status status = tela_draft_create("a.h5", notes, &draft, error);
    json_decref(notes);
    const tela_source source = {pour_cells, &count};
    if (status == TELA_OK) status = tela_draft_add_tables(draft, "state", tables, source, error);
    if (status == TELA_OK) status = tela_draft_add_text(draft, "run/words", "a µm\n", error);
    return tela_draft_finish(draft, status, error);
}

static tela_checkpoint *open_whole(void)
{
    tela_checkpoint *file = NULL;
    bool damaged = false;
    assert_ok(tela_checkpoint_open("a.h5", &file, &damaged, &error));
    return file;
}

static tela_status check_cells(void *counts, int table, const void *records, int64_t count,
                               tela_error *error)
{
    (void)error;
    for (const later_cell *next = records; count > 0; count--, next++) {
        const int i = 2 * ((int *)counts)[table]++ + table;
        require(next->at[0] == i && next->at[1] == -i && next->at[2] == 7 && next->health == 0 &&
                    next->age == i / 4.0 && next->kind == i % 256,
                "cell %d is wrong", i);
    }
    return TELA_OK;
}

static void records_come_back_by_the_names_of_their_members(void **state)
{
    (void)state;
    const int chunk = (1 << 18) / sizeof(cell), sizes[] = {0, 1, 2 * chunk, 2 * chunk + 1, 200001};
    for (int i = 0; i < TELA_COUNT(sizes); i++) {
        assert_ok(write_cells(sizes[i], &error));
        tela_checkpoint *file = open_whole();
        int counts[3] = {0};
        const tela_sink sink = {check_cells, counts};
        assert_ok(tela_checkpoint_pour(file, "state", later_tables, sink, &error));
        assert_true(counts[0] == (sizes[i] + 1) / 2 && counts[1] == sizes[i] / 2 && counts[2] == 0);
        tela_checkpoint_close(file);
    }
}

static void notes_and_texts_come_back_and_missing_ones_are_named(void **state)
{
    (void)state;
    assert_ok(write_cells(3, &error));
    tela_checkpoint *file = open_whole();
    double count = 0;
    tela_label word;
    char *text = NULL;
    assert_ok(tela_checkpoint_number(file, "count", &count, &error));
    assert_ok(tela_checkpoint_word(file, "model", &word, &error));
    assert_ok(tela_checkpoint_text(file, "run/words", &text, &error));
    assert_true(count == 3 && !strcmp(word.text, "cells") && !strcmp(text, "a µm\n"));
    free(text);
    assert_fails(tela_checkpoint_number(file, "model", &count, &error), TELA_BAD_INPUT, "model");
    assert_fails(tela_checkpoint_text(file, "no/such", &text, &error), TELA_BAD_INPUT, "no/such");
    assert_fails(tela_checkpoint_text(file, "state/odd", &text, &error), TELA_BAD_INPUT, "odd");
    tela_checkpoint_close(file);
}

static void columns_are_found_by_name(void **state)
{
    (void)state;
    const tela_series then = {2, (char *[]){"time", "gone"}, 2, 2, (double[]){0, 5, 1, 6}};
    tela_draft *draft = NULL;
    assert_ok(tela_draft_create("a.h5", NULL, &draft, &error));
    assert_ok(tela_draft_add_series(draft, "series", &then, &error));
    assert_ok(tela_draft_finish(draft, TELA_OK, &error));

    tela_series now = {0};
    assert_ok(tela_series_add_column(&now, &error, "added"));
    assert_ok(tela_series_add_column(&now, &error, "time"));
    tela_checkpoint *file = open_whole();
    assert_ok(tela_checkpoint_series(file, "series", &now, &error));
    assert_true(now.rows == 2 && isnan(now.values[2]) && now.values[1] == 0 && now.values[3] == 1);
    tela_checkpoint_close(file);
    tela_series_free(&now);
}

static bool is_damaged(void)
{
    tela_checkpoint *file = NULL;
    bool damaged = false;
    const tela_status status = tela_checkpoint_open("a.h5", &file, &damaged, NULL);
    tela_checkpoint_close(file);
    return status == TELA_BAD_INPUT && damaged;
}

static void every_changed_byte_and_every_other_length_is_damage(void **state)
{
    (void)state;
    assert_ok(write_cells(5, &error));
    const int descriptor = open("a.h5", O_RDWR);
    require(descriptor >= 0, "cannot open it");
    const off_t bytes = lseek(descriptor, 0, SEEK_END);
    for (off_t at = 0; at < bytes; at++) {
        unsigned char byte = 0;
        assert_int_equal(pread(descriptor, &byte, 1, at), 1);
        const unsigned char flipped = (unsigned char)(byte ^ 1U << at % 8);
        assert_int_equal(pwrite(descriptor, &flipped, 1, at), 1);
        require(is_damaged(), "byte %lld can change unseen", (long long)at);
        assert_int_equal(pwrite(descriptor, &byte, 1, at), 1);
    }
    tela_checkpoint_close(open_whole());
    for (off_t length = bytes + 1; length >= 0; length--) {
        assert_int_equal(ftruncate(descriptor, length), 0);
        assert_int_equal(is_damaged(), length != bytes);
    }
    assert_int_equal(close(descriptor), 0);
}

static void a_full_disk_at_any_point_leaves_the_old_file(void **state)
{
    (void)state;
    assert_ok(write_cells(3, &error));
    for (rlim_t room = 0; room < 1400000; room += 33333) {
        tela_error error;
        const rlim_t usual = limit_file_size(room);
        const tela_status status = write_cells(60000, &error);
        (void)limit_file_size(usual);
        assert_int_equal(status, TELA_IO);
        assert_string_equal(error.message, "cannot write \"a.h5\": File too large");
        assert_false(exists("a.h5" TELA_PARTIAL));
    }
    tela_checkpoint *file = open_whole();
    double count = 0;
    assert_int_equal(tela_checkpoint_number(file, "count", &count, NULL), TELA_OK);
    assert_near(count, 3, 0);
    tela_checkpoint_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(records_come_back_by_the_names_of_their_members),
        scratch_test(notes_and_texts_come_back_and_missing_ones_are_named),
        scratch_test(columns_are_found_by_name),
        scratch_test(every_changed_byte_and_every_other_length_is_damage),
        scratch_test(a_full_disk_at_any_point_leaves_the_old_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
