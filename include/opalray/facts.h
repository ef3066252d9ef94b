/// What a volume's axes, units and values mean. Readers fill this in, and defaults follow from it.
#ifndef OPALRAY_FACTS_H
#define OPALRAY_FACTS_H

#include <opalray/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A unit of length.
typedef enum opr_unit {
    OPR_UNIT_NONE = 0,
    OPR_UNIT_KM = 1,
    OPR_UNIT_M = 2,
    OPR_UNIT_CM = 3,
    OPR_UNIT_MM = 4,
    OPR_UNIT_UM = 5,
    OPR_UNIT_NM = 6,
    OPR_UNIT_ANGSTROM = 7,
} opr_unit;

/// "km", "m", "cm", "mm", "um", "nm" or "A"; NULL for any other value. Threads: any.
OPR_API const char *opr_unit_name(opr_unit unit);

/// The unit's length in millimetres, and 1 for any other value. Threads: any.
OPR_API double opr_unit_length_mm(opr_unit unit);

/// What the world's axes mean for a volume.
typedef enum opr_orientation {
    OPR_ORIENTATION_PLAIN = 0,      ///< Just x, y and z, with z up.
    OPR_ORIENTATION_ANATOMICAL = 1, ///< Towards the patient's left, posterior and superior.

    /// A stack of pictures: x runs to the right and y down, seen from the side of slice 0.
    OPR_ORIENTATION_PICTURES = 2,
} opr_orientation;

typedef enum opr_content {
    OPR_CONTENT_UNKNOWN = 0,
    OPR_CONTENT_CT = 1, ///< In Hounsfield units.
    OPR_CONTENT_MR = 2,
    OPR_CONTENT_PET = 3, ///< And other emission imaging, such as SPECT.
    OPR_CONTENT_DOSE = 4,
    OPR_CONTENT_LABELS = 5, ///< Each channel is a layer of a segmentation; layers may overlap.
    OPR_CONTENT_FLUORESCENCE = 6,
    OPR_CONTENT_SCALAR_FIELD = 7,
    OPR_CONTENT_VECTOR_FIELD = 8, ///< The first two or three channels are its components.
    OPR_CONTENT_PHOTOGRAPH = 9,
} opr_content;

/// "ct", "mr", "pet", "dose", "labels", "fluorescence", "scalar field", "vector field" or
/// "photograph"; NULL for any other value. Threads: any.
OPR_API const char *opr_content_name(opr_content content);

/// Which voxels hold no data. They are left out of statistics, sampling and gradients. NaN and
/// infinity always are.
typedef enum opr_missing {
    OPR_MISSING_NONE = 0,
    OPR_MISSING_STATED = 1, ///< Those whose data value lies in `missing_range`, ends included.

    /// In a volume of floats, the least or the greatest value of a frame if it lies far outside all
    /// the rest, as -999 or 1e30 does. opr_statistics says what was found.
    OPR_MISSING_DETECT = 2,
} opr_missing;

/// The bits of `assumed`: each marks a fact that the source did not state.
enum {
    OPR_ASSUMED_SPACING = 1 << 0,       ///< Along x and y.
    OPR_ASSUMED_SLICE_SPACING = 1 << 1, ///< Along z.
    OPR_ASSUMED_UNIT = 1 << 2,          ///< Millimetres by the format's convention.
    OPR_ASSUMED_PLACE = 1 << 3,         ///< The origin and the directions.
    OPR_ASSUMED_HANDEDNESS = 1 << 4, ///< The source states both, so left and right may be swapped.
    OPR_ASSUMED_AXES = 1 << 5,       ///< Which of the source's axes are z, channels and time.
    OPR_ASSUMED_CONTENT = 1 << 6,
};

typedef struct opr_channel_facts {
    const char *name; ///< Such as "DAPI" or "pressure".
    const char *unit; ///< Of its data values, such as "HU".
    double window[2]; ///< The data values that the source shows as black and white; or 0, 0.
} opr_channel_facts;

typedef struct opr_label_facts {
    int64_t label;
    int channel;
    bool has_color;
    float rgb[3];
    const char *name;
} opr_label_facts;

/// Zero and NULL mean unknown. Texts come from files: they may hold any bytes but 0.
typedef struct opr_volume_facts {
    size_t struct_size;

    /// The unit that the source measures in. With one, the volume's `index_to_lps` and `spacing_mm`
    /// have been converted to true millimetres. Without, they are the source's bare numbers.
    opr_unit unit;
    opr_orientation orientation;
    opr_content content;
    unsigned assumed;

    const opr_channel_facts *channels; ///< One for each channel, or NULL.
    const opr_label_facts *labels;     ///< In any order. Entries for one label add up.
    size_t label_count;

    const double *frame_times; ///< One for each frame, or NULL.
    bool times_are_seconds;    ///< Otherwise they are the source's bare numbers.
    bool low_is_bright;        ///< The source shows its lowest value as white.

    opr_missing missing;
    double missing_range[2];

    const char *description, *patient, *date; ///< To tell one series from another.
} opr_volume_facts;
#define opr_volume_facts(...) OPR_SIZED(opr_volume_facts, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
