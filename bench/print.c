#include "bench/print.h"

#include <stdio.h>

// A table's columns end with an empty one.
typedef struct column {
    const char *key;
    int decimals;
} column;

static void print_cell(const json_t *value, int decimals)
{
    if (json_is_number(value))
        printf(" %17.*f", decimals, json_number_value(value));
    else
        printf(" %17s", "-");
}

static void print_heading(const char *title, const column *columns)
{
    printf("\n%-28s", title);
    for (const column *c = columns; c->key; c++)
        printf(" %17s", c->key);
    puts("");
}

static void print_row(const char *name, const json_t *row, const column *columns)
{
    const json_t *lit = json_object_get(row, "lit");
    printf("%-22s %-5s", name, !lit ? "" : json_is_true(lit) ? "lit" : "unlit");
    for (const column *c = columns; c->key; c++)
        print_cell(json_object_get(row, c->key), c->decimals);
    puts("");
}

static void print_list(const char *title, const json_t *rows, const column *columns)
{
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (i == 0)
            print_heading(title, columns);
        print_row(json_string_value(json_object_get(row, "name")), row, columns);
    }
}

static void print_speedup(const json_t *report, const char *key)
{
    printf("%-28s", "times the textbook");
    print_cell(json_object_get(report, key), 2);
    puts("");
}

// The report holds these by column, then by mode.
static void print_modes(const json_t *report, const char *title, const column *columns)
{
    if (!json_object_size(json_object_get(report, columns->key)))
        return;
    print_heading(title, columns);
    const char *mode = NULL;
    json_t *unused = NULL;
    json_object_foreach (json_object_get(report, "depth"), mode, unused) {
        printf("%-28s", mode);
        for (const column *c = columns; c->key; c++)
            print_cell(json_object_get(json_object_get(report, c->key), mode), c->decimals);
        puts("");
    }
}

void print_report(const json_t *report)
{
    const json_t *size = json_object_get(report, "size"),
                 *scenes = json_object_get(report, "scenes");
    printf("%s, %.0fx%.0f\n", json_string_value(json_object_get(report, "device")),
           json_number_value(json_array_get(size, 0)), json_number_value(json_array_get(size, 1)));
    print_list("at the textbook's samples", scenes,
               (column[]){{"ms", 3}, {"textbook_ms", 3}, {"floor_ms", 3}, {"psnr_db", 1}, {0}});
    print_speedup(report, "speedup");
    print_list(
        "at the default settings", scenes,
        (column[]){{"default_ms", 3}, {"error_ratio", 2}, {"wall_ratio", 2}, {"edit_ms", 2}, {0}});
    print_speedup(report, "default_speedup");
    print_list("within the textbook's error", scenes, (column[]){{"equal_error_ms", 3}, {0}});
    print_speedup(report, "equal_error_speedup");
    const column *against_plain = (column[]){
        {"textbook_ms", 3}, {"ms", 3}, {"default_ms", 3}, {"plain_db", 1}, {"default_db", 1}, {0}};
    print_list("beside plain steps", scenes, against_plain);
    print_list("the wider suite", json_object_get(report, "wider"), against_plain);
    if (json_array_size(json_object_get(report, "wider")))
        print_speedup(report, "wider_speedup");
    const json_t *features = json_object_get(report, "features");
    print_list(
        "lighting", features,
        (column[]){
            {"phong_ms", 3}, {"shadows_ms", 3}, {"shadows_ratio", 2}, {"shadows_edit_ms", 2}, {0}});
    print_list(
        "other features", features,
        (column[]){{"clipped_ms", 3}, {"four_channels_ms", 3}, {"mip_ms", 3}, {"iso_ms", 3}, {0}});
    print_list("over their parts alone", features,
               (column[]){{"cubic_ratio", 2},
                          {"labels_ratio", 2},
                          {"two_volumes_ratio", 2},
                          {"with_mip_ratio", 2},
                          {0}});
    print_list("growth", json_object_get(report, "growth"),
               (column[]){{"ms", 3}, {"visible_samples", 0}, {"memory_ratio", 2}, {0}});
    print_modes(report, "hand-over, ms",
                (column[]){{"depth", 3}, {"frame", 3}, {"frame_in_view", 3}, {0}});
    print_modes(report, "at twice the size",
                (column[]){{"depth_2x", 3}, {"frame_2x", 3}, {"frame_in_view_2x", 3}, {0}});
    const column *textures = (column[]){{"depth", 3}, {"color", 3}, {0}};
    if (json_object_get(report, "from_textures")) {
        print_heading("from a host's textures", textures);
        print_row("auto", json_object_get(report, "from_textures"), textures);
    }
    if (json_object_get(report, "from_textures_2x"))
        print_row("at twice the size", json_object_get(report, "from_textures_2x"), textures);
    print_list("filter", json_object_get(report, "filters"),
               (column[]){{"ms", 4}, {"texture_ms", 4}, {"copy_ms", 4}, {0}});
    print_list("floats updated from", json_object_get(report, "updates"),
               (column[]){{"ms", 2}, {"region_ms", 2}, {0}});
    const column *startup = (column[]){{"ms", 1}, {"baseline_ms", 1}, {0}};
    print_heading("the whole program", startup);
    print_row("start-up", json_object_get(report, "startup"), startup);
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (json_object_get(report, "program"), i, row)
        print_row(json_string_value(json_object_get(row, "name")), row, startup);
}
