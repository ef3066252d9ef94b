#include "cli/outputs.h"

#include "base/common.h"
#include "document/measure_report.h"
#include "document/mesh_export.h"
#include "document/output.h"
#include "document/save.h"
#include "session/export.h"

static opr_status check_one(const command_line *given, output to, opr_error *err)
{
    const opr_export_params params = command_line_export(given);
    if (to.kind == OUTPUT_PICTURE)
        return export_check_files(given->doc, to.path, &params, INT_MAX, NULL, err);
    const opr_status status = output_check(&to, NULL, err);
    output_release(&to);
    return status;
}

// A device such as /dev/null may take any number of outputs.
static bool collide(const char *a, const char *b)
{
    opr_destination one, other;
    return output_find(a, &one, NULL) == OPR_OK && output_find(b, &other, NULL) == OPR_OK &&
           opr_destination_equal(&one, &other) && !S_ISCHR(one.info.st_mode);
}

opr_status check_outputs(const command_line *given, opr_error *err)
{
    static const char *const names[] = {
        "--output",    "--save-scene",     "--save-tf",          "--stats",
        "--save-mesh", "--save-transform", "--save-measurements"};
    const output all[] = {
        {OUTPUT_PICTURE, .path = given->run.output, .doc = given->doc},
        {OUTPUT_SCENE, .path = given->run.saved_scene, .doc = given->doc},
        {OUTPUT_TRANSFER, .path = given->run.saved_transfer, .doc = given->doc},
        {OUTPUT_STATS, .path = given->run.stats, .doc = given->doc},
        {OUTPUT_MESH, .path = given->run.saved_mesh, .doc = given->doc},
        {OUTPUT_TRANSFORM, .path = given->run.saved_transform, .doc = given->doc},
        {OUTPUT_MEASUREMENTS, .path = given->run.saved_measurements, .doc = given->doc}};
    for (size_t i = 0; i < OPR_COUNT(all); i++) {
        if (!all[i].path)
            continue;
        OPR_TRY(check_one(given, all[i], err));
        for (size_t j = 0; j < i; j++)
            if (all[j].path && collide(all[j].path, all[i].path))
                return OPR_FAIL(err, OPR_ERR_IO,
                                "%s: both %s and %s would write it; name two files", all[i].path,
                                names[j], names[i]);
    }
    return OPR_OK;
}

opr_status save_what_was_asked(const command_line *given, const camera *eye, opr_error *err)
{
    const run_settings *run = &given->run;
    if (run->saved_scene) {
        document *aimed = NULL;
        OPR_TRY(document_copy_with_camera(given->doc, eye, &aimed, err));
        const opr_status status = document_save(aimed, run->saved_scene, true, err);
        document_destroy(&aimed);
        OPR_TRY(status);
    }
    const int last_mesh = given->doc->mesh_count - 1;
    if (run->saved_mesh)
        OPR_TRY(document_save_mesh(given->doc, last_mesh, run->saved_mesh, err));
    if (run->saved_transform)
        OPR_TRY(document_save_transform(given->doc, last_mesh, run->saved_transform, err));
    if (run->saved_measurements)
        OPR_TRY(document_save_measurements(given->doc, run->saved_measurements, err));
    return run->saved_transfer ? document_save_transfer(given->doc, run->saved_transfer, err)
                               : OPR_OK;
}
