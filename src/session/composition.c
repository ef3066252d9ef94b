#include "session/composition.h"

#include "base/common.h"
#include "document/slicing.h"
#include "session/marks.h"

#include <stdlib.h>

page slice_page(const document *doc, int axis, const camera *view, double em,
                const captions *spheres)
{
    return (page){.doc = doc, .eye = view, .axis = axis, .em = em, .spheres = spheres};
}

opr_status slice_page_paint(const page *self, const picture *out, slice_progress *progress,
                            opr_error *err)
{
    return slice_picture(
        &(slice_request){self->doc, self->eye, fmax(self->em / 9, 1.4), false, progress}, out, err);
}

static void put_pane(const picture *part, const layout_pane *place, const picture *out)
{
    for (int y = 0; y < part->height && part != out; y++)
        memcpy(picture_at(out, place->left, place->bottom + y), picture_at(part, 0, y),
               4 * (size_t)part->width);
}

static opr_status add_slice(page on, const layout_pane *place, const picture *out, opr_error *err)
{
    const camera view = slice_camera(on.doc, place->axis, (double)place->width / place->height);
    on = slice_page(on.doc, place->axis, &view, on.em, on.spheres);
    picture part;
    OPR_TRY(picture_create(&part, place->width, place->height, err));
    opr_status status = slice_page_paint(&on, &part, NULL, err);
    if (status == OPR_OK)
        status = annotate_picture(on, &part, err);
    put_pane(&part, place, out);
    picture_release(&part);
    return status;
}

static opr_status add_panes(page on, picture *scene, const picture *out, opr_error *err)
{
    layout_pane panes[MAX_PANES];
    const int count = layout_panes(on.doc->settings.slices.layout, out->width, out->height, panes);
    for (const layout_pane *place = panes; place < panes + count; place++) {
        if (place->axis != PANE_3D) {
            OPR_TRY(add_slice(on, place, out, err));
            continue;
        }
        OPR_TRY(annotate_picture(on, scene, err));
        put_pane(scene, place, out);
    }
    return OPR_OK;
}

opr_status compose_picture(const document *doc, const camera *eye, picture *scene, picture *out,
                           opr_error *err)
{
    captions *spheres = malloc(sizeof *spheres);
    if (!spheres)
        return opr_fail_memory(err, sizeof *spheres, "the captions");
    captions_write(doc, spheres);
    const opr_status status = add_panes((page){.doc = doc,
                                               .eye = eye,
                                               .axis = PANE_3D,
                                               .em = annotation_em(doc, out->width, out->height),
                                               .spheres = spheres},
                                        scene, out, err);
    free(spheres);
    return status;
}
