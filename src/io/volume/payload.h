// Voxels stored as one plain array, perhaps encoded and perhaps spread over several files.
#ifndef OPR_IO_VOLUME_PAYLOAD_H
#define OPR_IO_VOLUME_PAYLOAD_H

#include "io/common/stream.h"

// As a payload's `skip`: the voxels are the last bytes of the data.
enum { OPR_SKIP_TO_END = -1 };

typedef struct opr_payload {
    opr_paths files;        // each holds an equal share; none means the input itself
    opr_stream_start start; // in each file
    int64_t skip;           // decoded bytes before the voxels, in each file
    opr_encoding encoding;
    bool big_endian;
    bool has_trailer; // the format puts more after the voxels
    bool exact;       // refuse surplus bytes, where only the file's size confirms the shape
    char order[6]; // the axes from fastest to slowest, out of "xyzct"; x, y and z keep their order
} opr_payload;

// Gives a header, whose type and shape are set, a reader for the payload. Takes over the files.
opr_status opr_payload_attach(opr_payload *payload, const opr_input *input,
                              opr_volume_params *header, opr_error *err);

// Fills in the payload and the header from `text`, which is the start of the input.
typedef opr_status opr_describe_fn(const opr_input *input, opr_text text, opr_payload *payload,
                                   opr_volume_params *header, opr_error *err);

// Opens a format whose header is text.
opr_status opr_payload_open_described(const opr_input *input, opr_describe_fn *describe,
                                      opr_volume_params *header, opr_error *err);

// Places the data at `rest`, which follows a text header in the input.
opr_status opr_payload_follow_header(opr_payload *payload, const opr_input *input, opr_text rest,
                                     opr_error *err);

// Lists the files that a NRRD or MetaImage header names in `value`: one name, "LIST" with the
// names in `rest`, or a pattern such as "slice%03d.raw 1 50 1". A pattern that states no last
// number runs over `slices` files.
opr_status opr_payload_name_files(opr_payload *payload, const opr_input *input, opr_text value,
                                  opr_text rest, int64_t slices, opr_error *err);

#endif
