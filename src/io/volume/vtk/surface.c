// Makes a mesh of VTK's polygonal data.
#include "io/formats.h"
#include "io/mesh/mesh.h"
#include "io/volume/vtk/image.h"

// The arrays of one piece.
typedef struct piece {
    const opr_vtk_image *image;
    const opr_input *input;
    const opr_vtk_array *parts[OPR_VTK_UNUSED + 1]; // by role; the values are its colours
    size_t first_vertex;
    double *numbers[2]; // of the arrays that are being read
} piece;

static opr_status load(piece *self, int slot, const opr_vtk_array *array, double count,
                       opr_error *err)
{
    free(self->numbers[slot]);
    self->numbers[slot] = NULL;
    if (!(count >= 0 && count < 0x1p53))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has an impossible number of points or faces" OPR_AGAIN);
    return opr_vtk_load(opr_vtk_path(self->image, array, self->input), array, (uint64_t)count,
                        &self->numbers[slot], err);
}

static opr_status add_vertices(piece *self, opr_mesh_builder *mesh, opr_error *err)
{
    const opr_vtk_array *points = self->parts[OPR_VTK_POINTS],
                        *colors = self->parts[OPR_VTK_VALUES];
    colors = colors && colors->tuples == points->tuples ? colors : NULL;
    OPR_TRY(load(self, 0, points, 3 * (double)points->tuples, err));
    if (colors)
        OPR_TRY(load(self, 1, colors, (double)colors->components * (double)points->tuples, err));
    for (int64_t i = 0; i < points->tuples; i++) {
        OPR_TRY(opr_mesh_add_vertex(mesh, self->numbers[0] + 3 * i, err));
        const double *rgb = colors ? self->numbers[1] + colors->components * i : NULL;
        if (rgb)
            OPR_TRY(opr_mesh_color_vertex(
                mesh, (double[]){rgb[0] / 255, rgb[1] / 255, rgb[2] / 255}, err));
    }
    return OPR_OK;
}

static opr_status add_face(const piece *self, const double *corners, size_t count,
                           opr_mesh_builder *mesh, opr_error *err)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t index = opr_mesh_index(corners[i]);
        OPR_TRY(opr_mesh_add_corner(mesh, index < 0 ? index : index + (int64_t)self->first_vertex,
                                    err));
    }
    return opr_mesh_end_face(mesh, err);
}

// Every other triangle of a strip is turned over.
static opr_status add_strip(const piece *self, const double *corners, size_t count,
                            opr_mesh_builder *mesh, opr_error *err)
{
    for (size_t i = 0; i + 2 < count; i++) {
        const double *c = corners + i;
        OPR_TRY(add_face(self, (double[]){c[i % 2], c[1 - i % 2], c[2]}, 3, mesh, err));
    }
    return OPR_OK;
}

// Offsets are where the faces end; a legacy file has a 0 before them.
static opr_status add_cells(piece *self, opr_vtk_role role, opr_mesh_builder *mesh, opr_error *err)
{
    const opr_vtk_array *cells = self->parts[role], *offsets = self->parts[role + 1];
    if (!cells || (offsets && !offsets->tuples))
        return OPR_OK;
    if (offsets)
        OPR_TRY(load(self, 1, offsets, (double)offsets->tuples, err));
    const double size = offsets ? self->numbers[1][offsets->tuples - 1] : (double)cells->tuples;
    OPR_TRY(load(self, 0, cells, size, err));
    const double *corners = self->numbers[0];
    for (size_t at = 0, face = 0; at < (size_t)size; face++) {
        const double end = offsets ? self->numbers[1][face] : (double)at + 1 + corners[at];
        at += !offsets;
        if (!(end >= (double)at && end <= size))
            return OPR_FAIL(err, OPR_ERR_FORMAT, "face %zu has an impossible size" OPR_AGAIN,
                            face + 1);
        OPR_TRY(opr_mesh_advance(mesh, at, (uint64_t)size, err));
        OPR_TRY((role == OPR_VTK_STRIPS ? add_strip : add_face)(self, corners + at,
                                                                (size_t)end - at, mesh, err));
        at = (size_t)end;
    }
    return OPR_OK;
}

static opr_status add_piece(piece *self, opr_mesh_builder *mesh, opr_error *err)
{
    const opr_vtk_array *space = self->parts[OPR_VTK_SPACE];
    if (space && load(self, 0, space, sizeof "RAS", NULL) == OPR_OK)
        mesh->tagged = *self->numbers[0] == 'R' ? OPR_SPACE_RAS : OPR_SPACE_LPS;
    if (!self->parts[OPR_VTK_POINTS])
        return OPR_OK;
    OPR_TRY(add_vertices(self, mesh, err));
    OPR_TRY(add_cells(self, OPR_VTK_POLYGONS, mesh, err));
    return add_cells(self, OPR_VTK_STRIPS, mesh, err);
}

static bool holds_colors(const opr_vtk_array *array)
{
    return array->active && !array->cells && array->type == OPR_U8 &&
           (array->components == 3 || array->components == 4);
}

static opr_status add_pieces(const opr_vtk_image *image, const opr_input *input,
                             opr_mesh_builder *mesh, opr_error *err)
{
    if (image->kind != OPR_VTK_SURFACE)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is a VTK grid, not a surface; load it as a volume");
    for (size_t i = 0; i < image->count;) {
        piece own = {image, input, .first_vertex = mesh->vertex_count};
        for (const int64_t number = image->arrays[i].piece;
             i < image->count && image->arrays[i].piece == number; i++)
            if (image->arrays[i].role != OPR_VTK_VALUES || holds_colors(&image->arrays[i]))
                own.parts[image->arrays[i].role] = &image->arrays[i];
        const opr_status status = add_piece(&own, mesh, err);
        free(own.numbers[0]);
        free(own.numbers[1]);
        OPR_TRY(status);
    }
    if (image->has_lines && !mesh->triangle_count)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has only lines; make surfaces of them, for example with ParaView's Tube");
    if (image->has_lines)
        opr_mesh_note(mesh, "its lines are left out");
    mesh->is_cloud = !mesh->triangle_count;
    return OPR_OK;
}

opr_status opr_vtk_read_surface(const opr_input *input, opr_mesh_builder *mesh, opr_error *err)
{
    opr_vtk_image image = OPR_VTK_IMAGE_DEFAULTS;
    opr_mesh_read_tag(mesh, input->text); // in a legacy file's title
    opr_status status = opr_vtk_parse(input, &image, err);
    if (status == OPR_OK)
        status = add_pieces(&image, input, mesh, err);
    opr_vtk_image_free(&image);
    return status;
}
