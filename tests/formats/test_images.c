#include "check.h"

#include <png.h>

#include "formats/png.h"

static void a_png_decodes_to_the_same_pixels(void **unused)
{
    (void)unused;
    tela_colour pixels[] = {0xff0000, 0x00ff00, 0x0000ff, 0x000000, 0x123456, 0xffffff};
    tela_text file = {0};
    assert_ok(tela_png_encode(&(tela_image){3, 2, pixels}, &file, &error));

    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file.data, file.length));
    require(png.width == 3 && png.height == 2, "it is %u by %u", png.width, png.height);
    png_byte rgb[6][3];
    png.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&png, NULL, rgb, 0, NULL));
    for (int i = 0; i < 6; i++)
        assert_int_equal(rgb[i][0] << 16 | rgb[i][1] << 8 | rgb[i][2], pixels[i]);
    tela_text_free(&file);
}

static void colours_mix_and_clip(void **unused)
{
    (void)unused;
    assert_int_equal(tela_colour_mix(0x102030, 0x304050, 0.5), 0x203040);
    assert_int_equal(tela_colour_mix(0x102030, 0x304050, 7), 0x304050);
    assert_int_equal(tela_colour_mix(0x102030, 0x304050, NAN), 0x102030);
    assert_int_equal(tela_colour_of((double[]){-1, 0.2, 2}), 0x0033ff);
}

/* CIE L*, from 0 to 100: a measure that is independent of the space the scale was drawn in. */
static double lightness(tela_colour colour)
{
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    double luminance = 0;
    for (int channel = 0; channel < 3; channel++) {
        const double value = tela_colour_channel(colour, channel);
        luminance += weights[channel] *
                     (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    return 116 * cbrt(luminance) - 16;
}

static void the_scale_brightens_evenly(void **unused)
{
    (void)unused;
    for (int i = 0; i < 10; i++) {
        const double gain =
            lightness(tela_colour_scale((i + 1) / 10.0)) - lightness(tela_colour_scale(i / 10.0));
        assert_near(gain, 8.8, 1.5);
    }
    assert_int_equal(tela_colour_scale(NAN), tela_colour_scale(0));
    assert_int_equal(tela_colour_scale(3), tela_colour_scale(1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_decodes_to_the_same_pixels),
        cmocka_unit_test(colours_mix_and_clip),
        cmocka_unit_test(the_scale_brightens_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
