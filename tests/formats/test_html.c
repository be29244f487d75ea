#include "check.h"

#include "formats/html.h"

static void text_cannot_become_markup(void **unused)
{
    (void)unused;
    tela_text html = {0};
    tela_html_wrap(&html, "<b>", "<a href=\"x\">'&'\x01\tµ", "</b>");
    tela_html_wrap(&html, "<i>", NULL, "</i>");
    assert_string_equal(html.data, "<b>&lt;a href=&quot;x&quot;&gt;&#39;&amp;&#39;&#xfffd;\tµ</b>");
    tela_text_free(&html);
}

static void base64_pads_every_length(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {{"T", "VA=="},
                                           {"Te", "VGU="},
                                           {"Tel", "VGVs"},
                                           {"Tela", "VGVsYQ=="},
                                           {"\xfb\xff\xfe", "+//+"}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        tela_text html = {0};
        tela_html_base64(&html, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(html.data, cases[i][1]);
        tela_text_free(&html);
    }
}

static void numbers_are_short(void **unused)
{
    (void)unused;
    assert_string_equal(tela_rounded_label(0.012345).text, "0.0123");
    assert_string_equal(tela_rounded_label(-0.0).text, "0");
    assert_string_equal(tela_rounded_label(4.5).text, "4.5");
    assert_string_equal(tela_rounded_label(1640.4).text, "1640");
    assert_string_equal(tela_rounded_label(-1e300).text, "-1e+300");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cannot_become_markup),
        cmocka_unit_test(base64_pads_every_length),
        cmocka_unit_test(numbers_are_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
