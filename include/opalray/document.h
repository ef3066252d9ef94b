/// A document: what a scene file holds. That is volumes, meshes, and the options that say how they
/// are drawn. It needs no OpenGL; session.h draws it.
///
/// Options have the names and values of the program's, without the dashes. A message names one in
/// backquotes, as in `range`. Numbers are read and written the same way in every locale.
/// Threads: one at a time for each document.
#ifndef OPALRAY_DOCUMENT_H
#define OPALRAY_DOCUMENT_H

#include <opalray/io.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct opr_document opr_document;

/// What the callbacks and `team` point to must outlive the document.
typedef struct opr_document_params {
    size_t struct_size;
    opr_log log;           ///< Hears the notes of reading and writing files.
    opr_progress progress; ///< Of each file that is read.

    uint64_t memory_budget; ///< For each volume that is read from a file, as in opr_open_params.

    /// Every member makes the same calls, and the first alone gets and writes the pictures.
    const opr_team *team;
} opr_document_params;
#define opr_document_params(...) OPR_SIZED(opr_document_params, __VA_ARGS__)

/// Makes an empty one. `params` may be NULL. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_create(const opr_document_params *params, opr_document **out,
                                       opr_error *err);

/// Reads a scene file, but not yet the files that it names. `params` may be NULL.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_IO, OPR_ERR_FORMAT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_open(const char *path, const opr_document_params *params,
                                     opr_document **out, opr_error *err);
OPR_API void opr_document_destroy(opr_document **doc);

/// Checks that the options fit together, and reads the files that have not been read as they say.
/// Saving and drawing do this too. It sets `series`, `channel` and `fit-frame` to what it chose, so
/// later edits keep those. After a failure, correct the option and call it again.
/// Errors: as opr_volume_open(), and OPR_ERR_CANCELLED.
OPR_API opr_status opr_document_load(opr_document *doc, opr_error *err);

/// Writes a scene file, whole or not at all, with the camera as it would be drawn. It replaces
/// neither an input nor a file of another kind. A different scene is kept as NAME.1.bak and so on,
/// unless it is what this document last read or wrote.
/// Errors: as opr_document_load(), and OPR_ERR_UNSUPPORTED if anything came from memory.
OPR_API opr_status opr_document_save(opr_document *doc, const char *path, opr_error *err);

// ---- Volumes and meshes ----

/// These read nothing yet, so options can first say how. A document holds up to OPR_MAX_INSTANCES
/// volumes and 64 meshes. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_add_volume_file(opr_document *doc, const char *path,
                                                opr_error *err);
OPR_API opr_status opr_document_add_mesh_file(opr_document *doc, const char *path, opr_error *err);

/// Borrows the volume, which must outlive the document. After opr_volume_update() the next picture
/// shows the new voxels, with the same transfer function. `name` is for messages, and may be NULL.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_add_volume(opr_document *doc, const opr_volume *volume,
                                           const char *name, opr_error *err);

/// Makes `name` stand for an array wherever the document takes the name of a volume's or a
/// segmentation's file, with all the options for reading one. The array is borrowed. Lend it again
/// after its values have changed, or lend another under its name: with the same layout, the next
/// picture keeps the transfer function. A document borrows up to 16.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_lend_array(opr_document *doc, const char *name,
                                           const opr_ndarray *array, opr_error *err);

/// A surface, or without triangles a cloud of points.
typedef struct opr_mesh_arrays {
    size_t struct_size;
    size_t vertex_count, triangle_count;
    const float *positions;  ///< Three a vertex, in LPS millimetres.
    const uint32_t *indices; ///< Three a triangle.
    const float *colors;     ///< Red, green and blue for each vertex, from 0 to 1. Optional.
} opr_mesh_arrays;
#define opr_mesh_arrays(...) OPR_SIZED(opr_mesh_arrays, __VA_ARGS__)

/// Copies the arrays. `name` is for messages, and may be NULL.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_add_mesh(opr_document *doc, const opr_mesh_arrays *arrays,
                                         const char *name, opr_error *err);

OPR_API int opr_document_volume_count(const opr_document *doc);
OPR_API int opr_document_mesh_count(const opr_document *doc);

/// The file or lent array that a volume is read from, or NULL. Lasts as long as the document.
OPR_API const char *opr_document_volume_path(const opr_document *doc, int index);

/// Loads the document, and gives one of its volumes. That lasts until the next edit.
/// Errors: as opr_document_load().
OPR_API opr_status opr_document_volume(opr_document *doc, int index, const opr_volume **out,
                                       opr_error *err);

/// Loads the document, and gives what its marks and labels measure, as JSON. Release it with
/// free(). Errors: as opr_document_load(), and OPR_ERR_UNSUPPORTED for more of a streamed volume
/// than its budget allows.
OPR_API opr_status opr_document_measure(opr_document *doc, char **json, opr_error *err);

/// The 3D view, with all that the options leave open filled in.
typedef struct opr_view {
    size_t struct_size;
    int width, height; ///< Of the whole picture.
    double eye[3], target[3], up[3];
    double view[16], projection[16]; ///< With OpenGL's usual clip range.
} opr_view;

/// Loads the document and fills `out`, whose `struct_size` the caller sets.
/// Errors: as opr_document_load().
OPR_API opr_status opr_document_view(opr_document *doc, opr_view *out, opr_error *err);

/// Loads the document and moves its camera as a drag in the window does: it turns by these angles,
/// in radians, and then magnifies. The camera's options then hold the result.
/// Errors: as opr_document_load().
OPR_API opr_status opr_document_orbit(opr_document *doc, double rightwards, double upwards,
                                      double zoom, opr_error *err);

/// Loads the document, and gives the values between which the transfer function of a volume's first
/// channel changes. Errors: as opr_document_load().
OPR_API opr_status opr_document_range(opr_document *doc, int index, double range[2],
                                      opr_error *err);

// ---- Options ----

typedef enum opr_option_scope {
    OPR_OF_SCENE = 0,
    OPR_OF_VOLUME = 1,
    OPR_OF_MESH = 2
} opr_option_scope;

typedef struct opr_option {
    size_t struct_size;
    const char *name, *help;
    opr_option_scope scope;
    int numbers;     ///< The most that a value has; 0 if it is not made of numbers.
    bool repeats;    ///< Setting it adds an entry.
    bool takes_file; ///< Its value is, or may be, the name of a file.
} opr_option;

/// Describes the options, from index 0, in `out`, whose `struct_size` the caller sets. False past
/// the last. Threads: any.
OPR_API bool opr_option_at(size_t index, opr_option *out);

/// As an index: the volume or mesh that was added last.
enum { OPR_LAST = -1 };

/// Sets an option, such as "preset" to "ct-bone", "eye" to "0,-500,0" or "legend" to "on". `index`
/// counts the volumes or the meshes from 0, and is ignored for an option of the whole scene. An
/// option that can be repeated, such as "clip", gains an entry. A NULL value restores the default.
/// A failure changes nothing. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_set(opr_document *doc, int index, const char *name,
                                    const char *value, opr_error *err);

/// Gives an option's value as opr_document_set() takes it: a line for each entry of one that can be
/// repeated, and an empty string for one that is left to the data. Release it with free().
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_document_get(const opr_document *doc, int index, const char *name,
                                    char **value, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
