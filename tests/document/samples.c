#include "document/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int write_samples(void **state)
{
    require(chdir(scratch_path("")) == 0);
    FILE *file = fopen("peaks.nrrd", "wb");
    require(file);
    fputs("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 9 9 9\nencoding: raw\n\n", file);
    for (int i = 0; i < 9 * 9 * 9; i++)
        fputc(i / 81 == 2 ? 200 : i / 81 == 6 ? 100 : 10, file);
    assert_int_equal(fclose(file), 0);
    scratch_text("series.nrrd", "NRRD0004\ntype: uint8\ndimension: 5\nsizes: 2 1 1 2 3\n"
                                "kinds: domain domain domain list time\nencoding: text\n\n"
                                "1 9 2 8  10 90 20 80  50 250 40 240\n");
    scratch_text("plate.obj", "v 0 0 4\nv 8 0 4\nv 8 8 4\nv 0 8 4\nf 1 2 3 4\n");
    return 0;
}

opr_document *document_of(const char *volume, const char *mesh)
{
    opr_document *doc = NULL;
    assert_ok(opr_document_create(NULL, &doc, &err));
    require(doc);
    if (volume)
        assert_ok(opr_document_add_volume_file(doc, volume, &err));
    if (mesh)
        assert_ok(opr_document_add_mesh_file(doc, mesh, &err));
    return doc;
}

const char *get_option(const opr_document *doc, const char *name)
{
    static char *value;
    free(value);
    assert_ok(opr_document_get(doc, OPR_LAST, name, &value, &err));
    require(value);
    return value;
}
