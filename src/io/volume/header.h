// Help with filling in a volume's header from what a file says.
#ifndef OPR_IO_VOLUME_HEADER_H
#define OPR_IO_VOLUME_HEADER_H

#include "io/common/input.h"

// The most voxels along an axis that the core takes. Channels, frames and files share the limit.
enum { OPR_MAX_COUNT = 1 << 20 };

// Gives the header its callbacks, and `size` zeroed bytes as their `user`.
opr_status opr_header_set_reader(opr_volume_params *header, opr_read_fn read,
                                 void (*release)(void *user), size_t size, opr_error *err);

// Sets the size (x, y, z, channels, frames) of a header that has its type, after checking it.
opr_status opr_header_set_shape(opr_volume_params *header, const int64_t shape[5], opr_error *err);

// For formats without an RGB flag: three or four interleaved uint8 channels are taken as colour.
static inline void opr_header_guess_rgb(opr_volume_params *header)
{
    header->is_rgb = header->type == OPR_U8 && (header->channels == 3 || header->channels == 4);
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

// Millimetres in a named unit. An empty one counts as 1; so does an unknown one, with a note.
double opr_unit_mm(const opr_input *input, opr_text unit);

#endif
