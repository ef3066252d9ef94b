// Isosurfaces, against closed forms.
#include "support/picture.h"

// The function is blue at 0 and red at 100.
static void make_iso(setup *s, const opr_isosurface *surfaces, size_t count)
{
    static const opr_color_point colors[] = {{0, {0, 0, 1}}, {100, {1, 0, 0}}};
    RESTYLE(s, p.mode = OPR_MODE_ISO, p.isosurfaces = surfaces, p.isosurface_count = count,
            p.color = colors, p.color_count = COUNT(colors),
            p.material = (opr_material){0.2, 0.8, 0, 1});
}

// Trilinear, so the voxels hold it exactly; along a slanted ray it is a true cubic.
static double saddle(const double p[3])
{
    return 50 + 40 * p[0] * p[1] * p[2] - 30 * p[2];
}

static void a_surface_lies_where_the_value_is_at_any_step(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_F32, saddle);
    make_iso(&s, &(opr_isosurface){53, 0}, 1);
    look_at(&s, (vec3){0.6F, -0.5F, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(glm_rad(15), 1, 1, 5, s.projection);
    for (int round = 0; round < 3; round++) {
        depth_map found;
        s.scene.step_voxels = (double[]){0.05, 0.5, 20}[round];
        render_together(&s, NULL, 0, opr_target(.surface_depth = found.at[0]));
        FOR_PIXELS (x, y) {
            const ray r = ray_of(&s, x, y, SIDE, SIDE);
            double before = distance_to_plane(r, (double[]){0, 0, 1}, 0.45), beyond = before + 0.9;
            for (int i = 0; i < 40; i++) {
                const double t = (before + beyond) / 2, *o = r.origin, *d = r.direction;
                *(saddle((double[]){o[0] + t * d[0], o[1] + t * d[1], o[2] + t * d[2]}) < 53
                      ? &before
                      : &beyond) = t;
            }
            // A fiftieth of the thinnest voxel.
            assert_near(found.at[y][x], depth_at(&s, r, before),
                        depth_at(&s, r, before + 0.002) - depth_at(&s, r, before));
        }
    }
    release_setup(&s);
}

static double one_bright_slice(const double p[3])
{
    return fabs(p[2] - 0.05) < 0.01 ? 100 : 0;
}

static void nothing_is_too_thin_to_be_found(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_U8, one_bright_slice);
    make_iso(&s, &(opr_isosurface){99, 0.5}, 1); // a fiftieth of a voxel thick, with two sides
    s.scene.step_voxels = 4;
    const picture shown = render(&s, NULL);
    FOR_PIXELS (x, y)
        assert_color(shown.at[y][x], 0.75 * 0.99, 0, 0.75 * 0.01, 0.75);
    release_setup(&s);
}

static double ridge(const double p[3])
{
    return 100 - 200 * fabs(p[2]); // 10 at the slab's faces, and 90 in its middle
}

static void nested_surfaces_blend_in_the_order_met(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_I16, ridge);
    make_iso(&s, (opr_isosurface[]){{80, 0.5}, {20, 0.75}}, 2);
    const double outer = 0.25 + 0.75 * 0.25 * 0.25, inner = 0.75 * 0.75;
    const picture shown = render(&s, NULL);
    assert_color(shown.at[MIDDLE][MIDDLE], 0.2 * outer + 0.8 * inner, 0, 0.8 * outer + 0.2 * inner,
                 outer + inner);
    const depth_map halfway = wall(&s, (double[]){0, 0, 1}, 0); // which is no cut, so gets no cap
    assert_near(centre_alpha(render(&s, &halfway)), 1 - 0.75 * 0.5, LEVEL);
    release_setup(&s);
}

static void a_cut_is_capped_but_the_near_plane_is_not(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_F32, ridge);
    make_iso(&s, &(opr_isosurface){20, 0}, 1);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_PHONG);
    s.instance.clip_planes = &(opr_clip_plane){{-0.6, 0, -0.8}, 0.2}; // at z = 0.25 in the middle
    s.instance.clip_plane_count = 1;
    const double light = 0.2 + 0.8 * 0.8;
    const picture cut = render(&s, NULL);
    assert_color(cut.at[MIDDLE][MIDDLE], 0.5 * light, 0, 0.5 * light, 1);

    glm_ortho(-1, 1, -1, 1, 3, 5, s.projection);
    const picture from_inside = render(&s, NULL);
    assert_color(from_inside.at[MIDDLE][MIDDLE], 0.2, 0, 0.8, 1);
    release_setup(&s);
}

static void caps_in_one_plane_mix_in_any_order(void **state)
{
    setup s, other;
    make_graded_slab(&s, OPR_U8, ridge);
    make_graded_slab(&other, OPR_F32, saddle);
    make_iso(&s, &(opr_isosurface){20, 0}, 1);
    make_iso(&other, &(opr_isosurface){20, 0}, 1);
    s.instance.crop = other.instance.crop = &(opr_box){{-9, -9, -9}, {9, 9, 0}};
    const picture one = render_together(&s, scene_of(&other)->instances, 1, NULL);
    const picture reversed = render_together(&other, scene_of(&s)->instances, 1, NULL);
    assert_color(one.at[MIDDLE][MIDDLE], 0.7, 0, 0.3, 1);
    assert_near(largest_difference(&one, &reversed), 0, 1e-5);
    release_setup(&s);
    release_setup(&other);
}

static double wild(const double p[3])
{
    static const double values[] = {3e38, -3e38, NAN, 1, INFINITY, 2e37, 60};
    return values[(int)(977 * (p[0] + 2) + 331 * (p[1] + 2) + 70 * (p[2] + 1)) % COUNT(values)];
}

static void wild_values_give_a_finite_picture(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_F32, wild);
    make_iso(&s, (opr_isosurface[]){{-1e300, 0.9}, {50, 0.9}, {50, 0.9}, {1e300, 0.9}}, 4);
    look_at(&s, (vec3){1, 2, 2}, GLM_VEC3_ZERO, GLM_YUP);
    for (opr_mode mode = OPR_MODE_COMPOSITE; mode <= OPR_MODE_ISO; mode++)
        for (opr_sampling sampling = OPR_SAMPLING_LINEAR; sampling <= OPR_SAMPLING_CUBIC;
             sampling++) {
            RESTYLE(&s, p.mode = mode, p.sampling = sampling, p.lighting = OPR_LIGHTING_SHADOWS);
            const picture shown = render(&s, NULL);
            assert_near(largest_difference(&shown, &shown), 0, 0);
        }
    release_setup(&s);
}

static void the_default_value_is_where_opacity_is_half_way_up(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    RESTYLE(&s, p.mode = OPR_MODE_ISO);
    const opr_transfer_params *transfer = opr_transfer_describe(s.transfer);
    assert_int_equal(transfer->isosurface_count, 1);
    assert_near(transfer->isosurfaces->value, 110, 1e-9);
    const picture skipped = render(&s, NULL);
    const uint64_t few = samples_taken(&s, NULL);
    s.scene.disable_skipping = true;
    assert_true(few > 0 && 3 * few < samples_taken(&s, NULL));
    const picture all = render(&s, NULL);
    assert_true(mean_alpha(&all) > 0.03);
    assert_near(largest_difference(&skipped, &all), 0, LEVEL);
    release_setup(&s);
}

// The last voxels that are not missing have their centres at z = 0.15.
static double ramp_behind_a_gap(const double p[3])
{
    return p[2] > 0.2 ? NAN : 50 - 100 * p[2];
}

static void a_surface_next_to_missing_voxels_stays_in_place(void **state)
{
    setup s;
    make_graded_slab(&s, OPR_F32, ramp_behind_a_gap);
    make_iso(&s, &(opr_isosurface){40, 0}, 1);
    look_at(&s, (vec3){0.6F, -0.5F, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(glm_rad(15), 1, 1, 5, s.projection);
    depth_map found;
    render_together(&s, NULL, 0, opr_target(.surface_depth = found.at[0]));
    const depth_map plane = wall(&s, (double[]){0, 0, 1}, 0.1);
    const depth_map behind = wall(&s, (double[]){0, 0, 1}, 0.098);
    FOR_PIXELS (x, y)
        assert_near(found.at[y][x], plane.at[y][x], behind.at[y][x] - plane.at[y][x]);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_surface_lies_where_the_value_is_at_any_step),
        cmocka_unit_test(nothing_is_too_thin_to_be_found),
        cmocka_unit_test(nested_surfaces_blend_in_the_order_met),
        cmocka_unit_test(a_cut_is_capped_but_the_near_plane_is_not),
        cmocka_unit_test(caps_in_one_plane_mix_in_any_order),
        cmocka_unit_test(a_surface_next_to_missing_voxels_stays_in_place),
        cmocka_unit_test(wild_values_give_a_finite_picture),
        cmocka_unit_test(the_default_value_is_where_opacity_is_half_way_up),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
