// The tags that the reader knows, and their values as numbers.
#ifndef OPR_IO_VOLUME_DICOM_TAGS_H
#define OPR_IO_VOLUME_DICOM_TAGS_H

#include "io/volume/dicom/dicom.h"

enum {
    TRANSFER_SYNTAX = 0x00020010,
    DIRECTORY_RECORDS = 0x00041220,
    IMAGE_TYPE = 0x00080008,
    SOP_CLASS = 0x00080016,
    SOP_INSTANCE = 0x00080018,
    SERIES_DATE = 0x00080021,
    ACQUISITION_TIME = 0x00080032,
    MODALITY = 0x00080060,
    MANUFACTURER = 0x00080070,
    CODE_VALUE = 0x00080100,
    SERIES_DESCRIPTION = 0x0008103E,
    COMPLEX_COMPONENT = 0x00089208,
    PATIENT_NAME = 0x00100010,
    SLICE_THICKNESS = 0x00180050,
    ECHO_TIME = 0x00180081,
    INVERSION_TIME = 0x00180082,
    ECHO_NUMBER = 0x00180086,
    SLICE_SPACING = 0x00180088,
    TRIGGER_TIME = 0x00181060,
    FRAME_TIME = 0x00181063,
    FRAME_TIMES = 0x00181065,
    IMAGER_SPACING = 0x00181164,
    ULTRASOUND_REGIONS = 0x00186011,
    REGION_FORMAT = 0x00186012,
    REGION_UNIT_X = 0x00186024,
    REGION_UNIT_Y = 0x00186026,
    REGION_DELTA_X = 0x0018602C,
    REGION_DELTA_Y = 0x0018602E,
    DIFFUSION_DIRECTIONS = 0x00189076,
    INVERSION_TIMES = 0x00189079,
    EFFECTIVE_ECHO_TIME = 0x00189082,
    B_VALUE = 0x00189087,
    DIFFUSION_DIRECTION = 0x00189089,
    MR_ECHO = 0x00189114,
    MR_MODIFIER = 0x00189115,
    MR_DIFFUSION = 0x00189117,
    CARDIAC_SYNCHRONIZATION = 0x00189118,
    MR_FRAME_TYPE = 0x00189226,
    SERIES_UID = 0x0020000E,
    SERIES_NUMBER = 0x00200011,
    ACQUISITION = 0x00200012,
    INSTANCE_NUMBER = 0x00200013,
    POSITION = 0x00200032,
    ORIENTATION = 0x00200037,
    TEMPORAL_POSITION = 0x00200100,
    IN_STACK_POSITION = 0x00209057,
    FRAME_CONTENT = 0x00209111,
    PLANE_POSITION = 0x00209113,
    PLANE_ORIENTATION = 0x00209116,
    TEMPORAL_INDEX = 0x00209128,
    TRIGGER_DELAY = 0x00209153,
    INDEX_VALUES = 0x00209157,
    INDEX_POINTER = 0x00209165,
    DIMENSIONS = 0x00209222,
    SAMPLES = 0x00280002,
    PHOTOMETRIC = 0x00280004,
    PLANAR = 0x00280006,
    FRAMES = 0x00280008,
    ROWS = 0x00280010,
    COLUMNS = 0x00280011,
    PIXEL_SPACING = 0x00280030,
    BITS_ALLOCATED = 0x00280100,
    BITS_STORED = 0x00280101,
    HIGH_BIT = 0x00280102,
    SIGNED = 0x00280103,
    PADDING = 0x00280120,
    PADDING_LIMIT = 0x00280121,
    FLOAT_PADDING = 0x00280122,
    WINDOW_CENTRE = 0x00281050,
    WINDOW_WIDTH = 0x00281051,
    INTERCEPT = 0x00281052,
    SLOPE = 0x00281053,
    RESCALE_TYPE = 0x00281054,
    PALETTE_DESCRIPTOR = 0x00281101,
    PALETTE_RED = 0x00281201,
    MODALITY_LUT = 0x00283000,
    LUT_DESCRIPTOR = 0x00283002,
    LUT_DATA = 0x00283006,
    PIXEL_MEASURES = 0x00289110,
    FRAME_WINDOW = 0x00289132,
    VALUE_TRANSFORM = 0x00289145,
    MEASUREMENT_UNITS = 0x004008EA,
    REAL_WORLD_MAPPING = 0x00409096,
    REAL_WORLD_LABEL = 0x00409210,
    REAL_WORLD_INTERCEPT = 0x00409224,
    REAL_WORLD_SLOPE = 0x00409225,
    DETECTORS = 0x00540022,
    SLICE_VECTOR = 0x00540080,
    ANGULAR_VIEW_VECTOR = 0x00540090,
    PET_UNITS = 0x00541001,
    FRAME_REFERENCE_TIME = 0x00541300,
    SEGMENTATION_TYPE = 0x00620001,
    SEGMENTS = 0x00620002,
    SEGMENT_NUMBER = 0x00620004,
    SEGMENT_LABEL = 0x00620005,
    SEGMENT_IDENTIFICATION = 0x0062000A,
    REFERENCED_SEGMENT = 0x0062000B,
    SEGMENT_COLOR = 0x0062000D,
    FRACTION_TOP = 0x0062000E,
    DOSE_UNITS = 0x30040002,
    FRAME_OFFSETS = 0x3004000C,
    DOSE_SCALING = 0x3004000E,
    SHARED_GROUPS = 0x52009229,
    FRAME_GROUPS = 0x52009230,
};

// Takes the next of several values.
bool dcm_take_number(opr_text *text, double *value);

// For up to 8. Leaves `values` alone unless all are there.
bool dcm_get_numbers(opr_dcm_item *item, uint32_t tag, double *values, size_t count);
double dcm_get_number(opr_dcm_item *item, uint32_t tag, double otherwise);
unsigned dcm_get_count(opr_dcm_item *item, uint32_t tag, unsigned otherwise);

// Whether the value is one of the words, which are separated by spaces.
bool dcm_is_among(opr_dcm_item *item, uint32_t tag, const char *words);

void dcm_keep_ascii(char *text);

// A classic file has an image's tags at its top, and an enhanced one in functional groups.
static inline opr_dcm_item *dcm_holder(opr_dcm_item *item, bool grouped, uint32_t group)
{
    return grouped ? opr_dcm_first(item, group) : item;
}

// These two override what `item` states of an image: the file's top, or its functional groups.
void dcm_read_keys(opr_dcm_item *item, bool grouped, unsigned spatial_indices, dcm_image *image);
void dcm_read_scale(opr_dcm_item *item, bool grouped, dcm_image *image);

// A bit for each of the file's dimension indices that tells a place.
unsigned dcm_spatial_indices(opr_dcm_item *data);

// Nuclear medicine's vectors, for a file whose images are all there.
void dcm_read_vectors(opr_dcm_item *data, dcm_file *file);

// Makes an image of each slice in a file's one picture, if that is a Siemens mosaic.
opr_status dcm_split_mosaic(opr_dcm_item *data, dcm_file *file, opr_error *err);

// The same for any picture of `count` tiles, in rows of `across`. All get the picture's place.
opr_status dcm_split_picture(dcm_file *file, size_t count, size_t across, size_t down,
                             opr_error *err);

// The look-up table and the padding, for a file that has its layout.
opr_status dcm_read_values(opr_dcm_item *data, dcm_file *file, opr_error *err);

#endif
