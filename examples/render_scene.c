// Renders a scene file, as the window or `opalray render --save-scene` writes one, to a PNG.
#include <opalray/session.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s SCENE.json OUT.png\n", argv[0]);
        return 2;
    }
    opr_error err = {0};
    opr_document *document = NULL;
    opr_session *session = NULL;
    const bool failed =
        opr_document_open(argv[1], NULL, &document, &err) ||
        opr_session_create(NULL, &session, &err) ||
        opr_session_export(session, document, argv[2], opr_export_params(.still = true), &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    opr_session_destroy(&session);
    opr_document_destroy(&document);
    return failed;
}
