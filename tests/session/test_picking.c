// Picking finds what the picture shows. The ray goes down through the samples' layers.
#include "document/samples.h"
#include "support/host.h"

#include "session/pick.h"
#include "session/session.h"

static session drawer;

static int prepare(void **state)
{
    write_samples(state);
    assert_ok(session_create(&drawer, opr_session_params(.backend = backend), false, &err));
    return 0;
}

static int finish(void **state)
{
    session_release(&drawer);
    return 0;
}

// The height of what it finds, or NaN.
static double pick_at(document *doc, double x, double y)
{
    const pick_ray down = {{x, y, 30}, {0, 0, -1}, 0.01};
    bool is_found = false;
    double point[3] = {0};
    assert_ok(document_load(doc, &err));
    assert_ok(pick_point(&drawer.renderer, doc, &down, &is_found, point, &err));
    if (!is_found)
        return NAN;
    assert_near(hypot(point[0] - x, point[1] - y), 0, 0);
    return point[2];
}

static void a_mesh_is_found_where_it_stands(void **state)
{
    document *doc = document_of(NULL, "plate.obj");
    assert_near(pick_at(doc, 3, 5), 4, 1e-6);
    assert_true(isnan(pick_at(doc, 9, 5)));
    set_option(doc, "mesh-turn", "0,45,0");
    set_option(doc, "mesh-move", "0,0,10");
    assert_near(pick_at(doc, 3, 5), 15, 1e-3);
    set_option(doc, "mesh-hidden", "on");
    assert_true(isnan(pick_at(doc, 3, 5)));
    document_destroy(&doc);
}

static void a_point_is_found_within_its_size(void **state)
{
    document *doc = document_of(NULL, NULL);
    const float points[] = {1, 1, 2, 5, 5, 7};
    assert_ok(opr_document_add_mesh(doc, opr_mesh_arrays(.vertex_count = 2, .positions = points),
                                    NULL, &err));
    assert_near(pick_at(doc, 5.02, 5), 7, 1e-5);
    assert_true(isnan(pick_at(doc, 5.2, 5)));
    set_option(doc, "mesh-point-size", "30");
    assert_near(pick_at(doc, 5.2, 5), 7, 1e-5);
    document_destroy(&doc);
}

static void the_nearer_of_a_surface_and_an_opaque_mesh_wins(void **state)
{
    document *doc = document_of("peaks.nrrd", "plate.obj");
    set_option(doc, "iso", "55");
    assert_near(pick_at(doc, 4, 4), 6.5, 0.02);
    set_option(doc, "clip", "0,0,-1,5");
    assert_near(pick_at(doc, 4, 4), 4, 1e-5);
    set_option(doc, "mesh-opacity", "0.3");
    assert_near(pick_at(doc, 4, 4), 2 + 145.0 / 190, 0.02);
    set_option(doc, "hide-channel", "0");
    assert_near(pick_at(doc, 4, 4), 4, 1e-5);
    document_destroy(&doc);
}

static void a_projection_gives_its_extreme_among_what_it_shows(void **state)
{
    document *doc = document_of("peaks.nrrd", NULL);
    set_option(doc, "mode", "mip");
    set_option(doc, "range", "20,60"); // both layers are beyond it
    assert_near(pick_at(doc, 4, 4), 2, 0.05);
    set_option(doc, "crop", "0,0,3.5,8,8,8");
    assert_near(pick_at(doc, 4, 4), 6, 0.05);
    set_option(doc, "crop", NULL);
    set_option(doc, "labels", "peaks.nrrd");
    set_option(doc, "hide-labels", "200");
    set_option(doc, "sampling", "nearest");
    assert_near(pick_at(doc, 4, 4), 6.5, 0.05);
    assert_true(isnan(pick_at(doc, 20, 4)));

    set_option(doc, "hide-labels", "10");
    set_option(doc, "mode", "minip");
    set_option(doc, "range", "0,250");
    set_option(doc, "crop", "0,0,0,8,8,8");
    assert_near(pick_at(doc, 4, 4), 6.5, 0.05);
    document_destroy(&doc);
}

static void of_two_projections_the_stronger_wins(void **state)
{
    document *doc = document_of("peaks.nrrd", NULL);
    set_option(doc, "mode", "mip");
    set_option(doc, "range", "0,1000");
    assert_ok(opr_document_add_volume_file(doc, "peaks.nrrd", &err));
    set_option(doc, "mode", "mip");
    set_option(doc, "crop", "0,0,3.5,8,8,8");
    set_option(doc, "range", "0,200");
    assert_near(pick_at(doc, 4, 4), 6, 0.05);
    set_option(doc, "range", "0,2000");
    assert_near(pick_at(doc, 4, 4), 2, 0.05);
    document_destroy(&doc);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_is_found_where_it_stands),
        cmocka_unit_test(a_point_is_found_within_its_size),
        cmocka_unit_test(the_nearer_of_a_surface_and_an_opaque_mesh_wins),
        cmocka_unit_test(a_projection_gives_its_extreme_among_what_it_shows),
        cmocka_unit_test(of_two_projections_the_stronger_wins),
    };
    return cmocka_run_group_tests(tests, prepare, finish);
}
