#include "io/volume/dicom/tags.h"

bool dcm_take_number(opr_text *text, double *value)
{
    opr_text word;
    opr_text_split(text, '\\', &word);
    return opr_parse_double(opr_text_trim(word), value) && fabs(*value) < 1e30;
}

bool dcm_get_numbers(opr_dcm_item *item, uint32_t tag, double *values, size_t count)
{
    char text[256];
    double found[8];
    if (!opr_dcm_text(item, tag, text, sizeof text))
        return false;
    // Some writers use their locale's decimal comma, against the standard.
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = '.';
    opr_text rest = opr_text_string(text);
    for (size_t i = 0; i < count; i++)
        if (!dcm_take_number(&rest, &found[i]))
            return false;
    memcpy(values, found, count * sizeof *values);
    return true;
}

double dcm_get_number(opr_dcm_item *item, uint32_t tag, double otherwise)
{
    dcm_get_numbers(item, tag, &otherwise, 1);
    return otherwise;
}

unsigned dcm_get_count(opr_dcm_item *item, uint32_t tag, unsigned otherwise)
{
    const double value = dcm_get_number(item, tag, otherwise);
    return value >= 0 && value <= INT32_MAX ? (unsigned)value : 0;
}

bool dcm_is_among(opr_dcm_item *item, uint32_t tag, const char *words)
{
    char text[DCM_UID_BYTES];
    return opr_dcm_text(item, tag, text, sizeof text) &&
           opr_text_among(opr_text_string(text), words);
}
