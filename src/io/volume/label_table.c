// Each line starts with a label's number. What follows depends on who wrote the table:
//
//     MRIcron                name, and perhaps a code
//     FreeSurfer and Slicer  name red green blue alpha
//     ITK-SNAP               red green blue alpha visible visible "name"
//     BIDS                   name, perhaps #rrggbb and more, between tabs and under a heading
#include "io/volume/label_table.h"

#include <limits.h>

enum { MAX_BYTES = 16 << 20 };

static bool take_color(opr_text *line, opr_label_facts *label)
{
    opr_text rest = *line, word;
    for (int c = 0; c < 3; c++) {
        int64_t level = -1;
        if (!opr_text_word(&rest, &word) || !opr_parse_integer(word, &level) || level < 0 ||
            level > 255)
            return false;
        label->rgb[c] = (float)level / 255;
    }
    *line = rest;
    return label->has_color = true;
}

static void take_hex_color(opr_text line, opr_label_facts *label)
{
    opr_text before;
    if (!opr_text_split(&line, '#', &before) || opr_text_size(line) < 6)
        return;
    char digits[7] = "", *end = NULL;
    const unsigned long color = strtoul(memcpy(digits, line.at, 6), &end, 16);
    for (int c = 0; c < 3; c++)
        label->rgb[c] = (float)(color >> (16 - 8 * c) & 0xff) / 255;
    label->has_color = !*end;
}

static bool parse_line(opr_text line, bool has_tabs, opr_label_facts *label, opr_text *name)
{
    *label = (opr_label_facts){0};
    if (!opr_text_word(&line, name) || !opr_parse_integer(*name, &label->label))
        return false;
    if (take_color(&line, label))
        return opr_text_split(&line, '"', &(opr_text){0}) && opr_text_split(&line, '"', name);
    line = opr_text_trim(line);
    if (has_tabs) {
        opr_text_split(&line, '\t', name);
        take_hex_color(line, label);
    } else if (opr_text_word(&line, name)) {
        take_color(&line, label);
    }
    return opr_text_size(*name) && !opr_parse_double(*name, &(double){0});
}

// Without `header` it only counts the labels, and gives 0 for a text that is no table.
static size_t read_table(opr_text text, opr_volume_params *header)
{
    opr_text line, name;
    opr_label_facts label;
    const bool has_tabs = opr_text_skip(&text, "index\t") && opr_text_line(&text, &line);
    size_t count = 0;
    while (opr_text_line(&text, &line)) {
        if (!opr_text_size(line) || *line.at == '#')
            continue;
        if (!parse_line(line, has_tabs, &label, &name))
            return 0;
        count++;
        label.name = header ? opr_facts_text(header, name.at, opr_text_size(name)) : NULL;
        if (header && label.label)
            opr_facts_add_label(header, label);
    }
    return count;
}

static bool take_table(const char *path, opr_volume_params *header)
{
    opr_file file;
    char *bytes = NULL;
    opr_text text;
    const bool is_table = opr_file_open(path, &file, NULL) == OPR_OK && file.size < MAX_BYTES &&
                          opr_file_load_text(&file, file.size, &bytes, &text, NULL) == OPR_OK &&
                          read_table(text, NULL) > 1;
    if (is_table) {
        read_table(text, header);
        opr_header_facts(header)->content = OPR_CONTENT_LABELS;
    }
    free(bytes);
    opr_file_close(&file);
    return is_table;
}

// For atlas.nii.gz it tries atlas.nii.txt and so on, and then atlas.txt.
void opr_take_label_table(const opr_input *input, opr_volume_params *header)
{
    static const char *const endings[] = {".txt", ".tsv", ".ctbl", ".label"};
    const opr_volume_facts *facts = opr_header_facts(header);
    if (input->folder || header->channels > 1 || facts->label_count ||
        (facts->content && facts->content != OPR_CONTENT_LABELS))
        return;
    const char *name = opr_base_name(input->path), *dot = name + strlen(name);
    for (int stems = 0; stems < 2 && (dot = memrchr(name, '.', (size_t)(dot - name))); stems++)
        for (size_t i = 0; i < OPR_COUNT(endings); i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%.*s%s", (int)(dot - input->path), input->path,
                     endings[i]);
            if (take_table(path, header))
                return;
        }
}
