// Help with filling in a volume's header from what a file says.
#ifndef OPR_IO_VOLUME_HEADER_H
#define OPR_IO_VOLUME_HEADER_H

#include "io/volume/facts.h"

#include <math.h>

// The most voxels along an axis that the core takes. Channels, frames and files share the limit.
enum { OPR_MAX_COUNT = 1 << 20 };

// Gives the header its callbacks, and `size` zeroed bytes as their `user`.
opr_status opr_header_set_reader(opr_volume_params *header, opr_read_fn read,
                                 void (*release)(void *user), size_t size, opr_error *err);

// For a header whose reader is replaced by one that has one level, and whose calls may not overlap.
static inline void opr_header_forget_reader(opr_volume_params *header)
{
    header->levels = NULL;
    header->level_count = 0;
    header->concurrent = false;
}

// Sets the size (x, y, z, channels, frames) of a header that has its type, after checking it.
opr_status opr_header_set_shape(opr_volume_params *header, const int64_t shape[5], opr_error *err);

// For formats without an RGB flag: three or four interleaved uint8 channels are taken as colour.
static inline void opr_header_guess_rgb(opr_volume_params *header)
{
    header->is_rgb = header->type == OPR_U8 && (header->channels == 3 || header->channels == 4);
}

// For formats that store a vector's components as channels. Images with several channels are
// integers.
static inline void opr_header_guess_vectors(opr_volume_params *header)
{
    if (opr_type_is_real(header->type) && !header->is_rgb &&
        (header->channels == 2 || header->channels == 3))
        opr_header_facts(header)->content = OPR_CONTENT_VECTOR_FIELD;
}

// For a microscope's formats, once the colours are set. One grey channel could be anything.
static inline void opr_header_guess_fluorescence(opr_volume_params *header)
{
    const float *rgb = header->channel_colors[0];
    opr_volume_facts *facts = opr_header_facts(header);
    if (!facts->content && !header->is_rgb &&
        (header->channels > 1 || rgb[0] != rgb[1] || rgb[1] != rgb[2])) {
        facts->content = OPR_CONTENT_FLUORESCENCE;
        facts->assumed |= OPR_ASSUMED_CONTENT;
    }
}

// From 0xRRGGBB.
static inline void opr_header_set_color(opr_volume_params *header, size_t channel, uint32_t color)
{
    for (int i = 0; i < 3 && channel < OPR_MAX_INSTANCES; i++)
        header->channel_colors[channel][i] = (float)(color >> (16 - 8 * i) & 0xff) / 255;
}

// The bytes in all channels and frames, once the shape is set.
uint64_t opr_header_bytes(const opr_volume_params *header);

// Starts the matrix from a spacing, in which zero and non-finite values mean 1.
void opr_header_set_spacing(opr_volume_params *header, const double spacing[3]);

// Multiplies each world coordinate by a factor: for units, and with -1, -1, 1 from RAS to LPS.
void opr_header_scale_world(opr_volume_params *header, double x, double y, double z);

// Gives a single slice a third axis: 1 mm along its normal.
void opr_header_complete_plane(opr_volume_params *header);

// Writers leave zero or NaN for a spacing that they do not know.
static inline bool opr_is_spacing(double spacing)
{
    return isfinite(spacing) && spacing != 0;
}

// Notes along which axes the file gave a spacing, and whether it gave an origin or directions.
void opr_header_state_geometry(opr_volume_params *header, const bool has_spacing[3],
                               bool is_placed);

// The millimetres in a named unit of length; -1 for pixels and the like, and 0 for any other name.
double opr_unit_mm(opr_text name);

// Returns the millimetres in a named unit of length. The first such unit becomes the volume's. Any
// other name counts as 1, and an unknown one gets a note.
double opr_header_take_unit(const opr_input *input, opr_text name, opr_volume_params *header);

// For a format that is in millimetres by convention. A unit that was taken before holds.
void opr_header_assume_mm(opr_volume_params *header);

// The seconds in a named unit of time, or 0 for any other name.
double opr_unit_seconds(opr_text name);

// Takes what a table of `count` colours says of the values that index it. One that changes smoothly
// shows intensities; any other tells labels apart.
void opr_header_take_palette(opr_volume_params *header, int64_t channel, const uint8_t (*colors)[3],
                             size_t count, bool may_be_labels);

#endif
