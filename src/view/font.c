#include "view/font.h"

#include <math.h>
#include <string.h>

#include "core/number.h"
#include "scenario/encoding.h"

/* A glyph is the path of a pen, with y upwards from the baseline. Small letters are 10 high,
 * capitals 14 and the em 20.
 *
 *   M x y                  starts a stroke
 *   L x y                  goes on in a line
 *   O x y rx ry from to    starts a stroke along an ellipse, between angles in degrees
 *   A x y rx ry from to    goes on along one */
static const char *const ascii[128] = {
    [' '] = "M1.5 0",
    ['!'] = "M0 14 L0 4.5 O0 .3 .3 .3 0 360",
    ['"'] = "M0 14 L0 10 M3.5 14 L3.5 10",
    ['#'] = "M1.5 0 L4 14 M6 0 L8.5 14 M0 4.5 L9.5 4.5 M.5 9.5 L10 9.5",
    ['$'] = "O4 10 3.8 3 25 270 A4 4 4 3 90 -155 M4 15.5 L4 -1.5",
    ['%'] = "O2.5 11 2.5 3 0 360 O11.5 3 2.5 3 0 360 M3 0 L11 14",
    ['&'] = "M11 0 A4.8 11.2 2.8 2.8 215 -50 A4.2 3.7 4.2 3.7 125 325 L10.5 6.5",
    ['\''] = "M0 14 L0 10",
    ['('] = "O7 5.7 7 11 125 235",
    [')'] = "O-4 5.7 7 11 55 -55",
    ['*'] = "M3 14 L3 7 M0 12.3 L6 8.7 M0 8.7 L6 12.3",
    ['+'] = "M0 6 L8 6 M4 2 L4 10",
    [','] = "M1.2 1 L0 -2.7",
    ['-'] = "M0 5.7 L5 5.7",
    ['.'] = "O.3 .3 .3 .3 0 360",
    ['/'] = "M0 -2 L5.5 15",
    ['0'] = "O4 9 4 5 0 180 A4 5 4 5 180 360 L8 9",
    ['1'] = "M1 11.3 L5 14 L5 0 M8 0",
    ['2'] = "O4 10.2 3.8 3.8 165 -40 L0 0 L8 0",
    ['3'] = "O3.8 10.7 3.7 3.3 155 -95 A3.9 3.7 4.1 3.7 95 -160",
    ['4'] = "M6.3 0 L6.3 14 L-.4 3.8 L8.4 3.8",
    ['5'] = "M7.3 14 L1.3 14 A3.7 4.4 4.3 4.4 135 -150",
    ['6'] = "O4.8 7.5 4.8 6.5 58 180 A4 4.3 4 4.3 180 540",
    ['7'] = "M0 14 L8 14 L2.5 0",
    ['8'] = "O4 10.8 3.5 3.2 0 360 O4 3.8 4 3.8 0 360",
    ['9'] = "O3.2 6.5 4.8 6.5 238 360 A4 9.7 4 4.3 0 360",
    [':'] = "O.3 .3 .3 .3 0 360 O.3 9 .3 .3 0 360",
    [';'] = "M1.2 1 L0 -2.7 O1 9 .3 .3 0 360",
    ['<'] = "M8 10 L0 6 L8 2",
    ['='] = "M0 8.3 L8 8.3 M0 3.7 L8 3.7",
    ['>'] = "M0 10 L8 6 L0 2",
    ['?'] = "O3.5 10.8 3.5 3.2 165 -55 L3.5 6.3 L3.5 4.5 O3.5 .3 .3 .3 0 360",
    ['@'] = "O7 5.5 3 3.5 0 360 M10 9 A12.2 4.5 2.2 2.5 180 350 A7.3 5.5 7.3 8 0 295",
    ['A'] = "M0 0 L5.3 14 L10.6 0 M1.8 4.3 L8.8 4.3",
    ['B'] = "M0 7.5 A4.7 10.75 3.4 3.25 -90 90 L0 14 L0 0 A5 3.75 3.8 3.75 -90 90 L4 7.5",
    ['C'] = "O6 7 6 7 42 318",
    ['D'] = "M0 0 L0 14 A4 7 6.2 7 90 -90 L0 0",
    ['E'] = "M8 14 L0 14 L0 0 L8 0 M0 7.3 L7.3 7.3",
    ['F'] = "M8 14 L0 14 L0 0 M0 7 L7 7",
    ['G'] = "O6 7 6 7 45 325 L11 6.5 L6.5 6.5",
    ['H'] = "M0 0 L0 14 M9.5 0 L9.5 14 M0 7.3 L9.5 7.3",
    ['I'] = "M0 0 L0 14",
    ['J'] = "M6 14 A2.8 3.6 3.2 3.6 0 -150",
    ['K'] = "M0 0 L0 14 M8.5 14 L0 5 M3 8 L9 0",
    ['L'] = "M0 14 L0 0 L7.5 0",
    ['M'] = "M0 0 L0 14 L6.2 1 L12.4 14 L12.4 0",
    ['N'] = "M0 0 L0 14 L9.7 0 L9.7 14",
    ['O'] = "O6 7 6 7 0 360",
    ['P'] = "M0 0 L0 14 A4.5 10 4 4 90 -90 L0 6",
    ['Q'] = "O6 7 6 7 0 360 M7 3.5 L12 -1.5",
    ['R'] = "M0 0 L0 14 A4.5 10.2 4 3.8 90 -90 L0 6.4 M4.7 6.4 L9 0",
    ['S'] = "O4.5 10.6 4.1 3.4 25 255 A4.4 3.5 4.5 3.5 75 -160",
    ['T'] = "M0 14 L10 14 M5 14 L5 0",
    ['U'] = "M0 14 A4.8 4.8 4.8 4.8 180 360 L9.6 14",
    ['V'] = "M0 14 L5.2 0 L10.4 14",
    ['W'] = "M0 14 L3.8 0 L7.8 13.5 L11.8 0 L15.6 14",
    ['X'] = "M0 0 L9.5 14 M0 14 L9.5 0",
    ['Y'] = "M0 14 L5 6 L10 14 M5 6 L5 0",
    ['Z'] = "M.3 14 L9 14 L0 0 L9.3 0",
    ['['] = "M3 15 L0 15 L0 -3.5 L3 -3.5",
    ['\\'] = "M0 15 L5.5 -2",
    [']'] = "M0 15 L3 15 L3 -3.5 L0 -3.5",
    ['^'] = "M0 9 L3.5 14 L7 9",
    ['_'] = "M0 -2.5 L8 -2.5",
    ['`'] = "M0 15 L2.5 12",
    ['a'] = "O3.9 7.2 3.3 2.8 150 0 L7.2 0 M7.2 5.8 A3.4 2.8 3.4 2.8 95 310 L7.2 2.5",
    ['b'] = "M0 15 L0 0 O4 5 4 5 0 360",
    ['c'] = "O4.2 5 4.2 5 45 315",
    ['d'] = "M8 15 L8 0 O4 5 4 5 0 360",
    ['e'] = "M0 5.2 A4 5 4 5 2 320",
    ['f'] = "O4.6 12.3 2.6 2.7 75 180 L2 0 M0 10 L5 10",
    ['g'] = "M8 10 A4.1 -.7 3.9 3.6 0 -150 O4 5.2 4 4.8 0 360",
    ['h'] = "M0 15 L0 0 O3.8 6.2 3.7 3.8 180 0 L7.5 0",
    ['i'] = "M.2 10 L.2 0 O.2 14.2 .2 .2 0 360",
    ['j'] = "M1.5 10 A-.7 -2 2.2 2.3 0 -100 O1.5 14.2 .2 .2 0 360",
    ['k'] = "M0 15 L0 0 M6.5 10 L0 3.6 M2.5 5.8 L7 0",
    ['l'] = "M0 15 A1.8 1.8 1.8 1.8 180 270",
    ['m'] = "M0 10 L0 0 O3.2 6.7 3.1 3.3 180 0 L6.3 0 O9.5 6.7 3.1 3.3 180 0 L12.6 0",
    ['n'] = "M0 10 L0 0 O3.8 6.2 3.7 3.8 180 0 L7.5 0",
    ['o'] = "O4.2 5 4.2 5 0 360",
    ['p'] = "M0 10 L0 -4.3 O4 5 4 5 0 360",
    ['q'] = "M8 10 L8 -4.3 O4 5 4 5 0 360",
    ['r'] = "M0 10 L0 0 O3.8 6 3.8 4 180 80",
    ['s'] = "O3.5 7.6 3.2 2.4 25 255 A3.4 2.5 3.5 2.5 75 -160",
    ['t'] = "M1.8 13 A4.1 2.3 2.3 2.3 180 290 M0 10 L4.9 10",
    ['u'] = "M0 10 A3.7 3.8 3.7 3.8 180 360 M7.5 10 L7.5 0",
    ['v'] = "M0 10 L3.9 0 L7.8 10",
    ['w'] = "M0 10 L3 0 L6.2 9.7 L9.4 0 L12.4 10",
    ['x'] = "M0 0 L7.3 10 M0 10 L7.3 0",
    ['y'] = "M0 10 L4 0 M7.8 10 A1 -2 2 2.3 -25 -100",
    ['z'] = "M.2 10 L6.8 10 L0 0 L7 0",
    ['{'] = "O4.5 13 2.3 2 90 180 A0 8 2.2 2.2 0 -90 A0 3.6 2.2 2.2 90 0 A4.5 -1.5 2.3 2 180 270",
    ['|'] = "M0 15 L0 -4",
    ['}'] = "O0 13 2.3 2 90 0 A4.5 8 2.2 2.2 180 270 A4.5 3.6 2.2 2.2 90 180 A0 -1.5 2.3 2 0 -90",
    ['~'] = "O2.2 5.5 2.2 1.8 170 30 A6.2 7 2.2 1.8 210 350",
};

static const double em = 20, gap = 3.7; /* between the strokes of neighbours */

enum { MOST_POINTS = 128, DEGREES_A_PIECE = 15 };

typedef struct {
    struct {
        double x, y;
        bool starts;
    } points[MOST_POINTS];
    int count;
    double scale, rise; /* for superscripts */
    double left, right, low, high;
} glyph;

static void add_point(glyph *shape, double x, double y, bool starts)
{
    if (shape->count == MOST_POINTS) return;
    x *= shape->scale;
    y = y * shape->scale + shape->rise;
    shape->points[shape->count].x = x;
    shape->points[shape->count].y = y;
    shape->points[shape->count++].starts = starts;
    shape->left = fmin(shape->left, x);
    shape->right = fmax(shape->right, x);
    shape->low = fmin(shape->low, y);
    shape->high = fmax(shape->high, y);
}

static void add_arc(glyph *shape, const double numbers[6], bool starts)
{
    const double turn = numbers[5] - numbers[4];
    const int pieces = (int)ceil(fabs(turn) / DEGREES_A_PIECE);
    for (int i = 0; i <= pieces; i++) {
        const double angle = (numbers[4] + turn * i / pieces) * M_PI / 180;
        add_point(shape, numbers[0] + numbers[2] * cos(angle), numbers[1] + numbers[3] * sin(angle),
                  starts && i == 0);
    }
}

static void trace(glyph *shape, const char *path)
{
    while (path && *path) {
        const char command = *path++;
        const bool is_arc = command == 'O' || command == 'A';
        double numbers[6] = {0};
        for (int i = 0; path && i < (is_arc ? 6 : 2); i++) {
            path = tela_number_read(path, &numbers[i]);
            if (path) path += strspn(path, " ");
        }
        if (is_arc)
            add_arc(shape, numbers, command == 'O');
        else
            add_point(shape, numbers[0], numbers[1], command == 'M');
    }
}

static const char *path_of(uint32_t code)
{
    if (code == 0xb5 || code == 0x3bc)
        return "M0 10 L0 -4.3 O3.7 3.8 3.7 3.8 180 360 M7.5 10 L7.5 0";
    if (code == 0xb7) return "O.3 6 .4 .4 0 360";
    return code < 128 && ascii[code] ? ascii[code] : "M0 0 L0 14 L8 14 L8 0 L0 0";
}

/* Takes a character from the text. */
static void next_glyph(const char **at, const char *end, glyph *shape)
{
    static const uint32_t raised[] = {0x2070, 0xb9,   0xb2,   0xb3,   0x2074, 0x2075,
                                      0x2076, 0x2077, 0x2078, 0x2079, 0x207a, 0x207b};
    uint32_t code = tela_utf8_next(at, end);
    *shape = (glyph){.scale = 1};
    for (int i = 0; i < TELA_COUNT(raised); i++) {
        if (code != raised[i]) continue;
        code = (uint32_t) "0123456789+-"[i];
        *shape = (glyph){.scale = 0.68, .rise = 6.5};
    }
    trace(shape, path_of(code));
}

static double advance_of(const glyph *shape, tela_font font)
{
    return (shape->right + gap * shape->scale + (font.bold ? 0.5 : 0)) * font.size / em;
}

static double distance_to(const glyph *shape, double x, double y)
{
    double least = INFINITY;
    for (int i = 1; i < shape->count; i++) {
        if (shape->points[i].starts) continue;
        const double px = x - shape->points[i - 1].x, py = y - shape->points[i - 1].y;
        const double dx = shape->points[i].x - shape->points[i - 1].x;
        const double dy = shape->points[i].y - shape->points[i - 1].y;
        double along = (px * dx + py * dy) / (dx * dx + dy * dy + 1e-12);
        along = along < 0 ? 0 : along > 1 ? 1 : along;
        const double off_x = px - along * dx, off_y = py - along * dy;
        if (off_x * off_x + off_y * off_y < least) least = off_x * off_x + off_y * off_y;
    }
    return sqrt(least);
}

/* (x, y) is the glyph's origin in the image. */
static void draw_glyph(const tela_image *image, tela_font font, const glyph *shape, double x,
                       double y)
{
    const double pixels = font.size / em;
    const double radius = fmax((font.bold ? 1.1 : 0.8) * pixels * sqrt(shape->scale), 0.5);
    const double reach = radius + 1;
    const int left = (int)fmax(x + shape->left * pixels - reach, 0);
    const int right = (int)fmin(x + shape->right * pixels + reach, image->width);
    const int top = (int)fmax(y - shape->high * pixels - reach, 0);
    const int bottom = (int)fmin(y - shape->low * pixels + reach, image->height);
    for (int row = top; row < bottom; row++) {
        for (int column = left; column < right; column++) {
            const double distance =
                distance_to(shape, (column + 0.5 - x) / pixels, (y - row - 0.5) / pixels);
            const double cover = radius + 0.5 - distance * pixels;
            tela_colour *pixel = &image->pixels[(size_t)row * image->width + column];
            if (cover > 0) *pixel = tela_colour_mix(*pixel, font.colour, cover);
        }
    }
}

double tela_font_width(tela_font font, const char *text)
{
    double width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        glyph shape;
        next_glyph(&text, end, &shape);
        width += advance_of(&shape, font);
    }
    return width;
}

void tela_font_draw(const tela_image *image, tela_font font, double left, double baseline,
                    const char *text)
{
    /* Level strokes are sharpest along the middle of a row of pixels. */
    const double y = round(baseline) - 0.5;
    double x = left + gap / 2 * font.size / em;
    for (const char *end = text + strlen(text); text < end && x < image->width;) {
        glyph shape;
        next_glyph(&text, end, &shape);
        draw_glyph(image, font, &shape, x, y);
        x += advance_of(&shape, font);
    }
}
