// The guides' jobs on slices, from start to end in the real window, on data made here.
#include "jobs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Four-up beside the panel, a slice is 260 pixels wide.
#define PIXEL_MM(spacing) (1.15 * N * (spacing) / 260)
#define MEASURED(path) number_in(file_json("measured.json"), path)

static double ball(double x, double y, double z, double radius)
{
    return sqrt(x * x + y * y + z * z) < radius;
}

// Bone to 32 mm from the middle, in soft tissue, with a table behind it from y = 52 mm.
static double patient(double x, double y, double z, int layer)
{
    return y > 0.8 ? 900 : -1000 + 1040 * ball(x, y, z, 0.75) + 900 * ball(x, y, z, 0.5);
}

// A lesion within the bone, and some uptake everywhere.
static double uptake(double x, double y, double z, int layer)
{
    return 1.5 + 11 * ball(x - 0.1875, y, z, 0.25);
}

static double head(double x, double y, double z, int layer)
{
    return ball(x, y, z, 0.8) * (x > 0 ? 100 : 60.5);
}

static double atlas(double x, double y, double z, int layer)
{
    return fabs(y) < 0.25 && fabs(z) < 0.25 && fabs(x) < 0.5 ? 1 + (x > 0) : 0;
}

static double activation(double x, double y, double z, int layer)
{
    return 0.5 + 7.5 * ball(x - 0.3, y, z, 0.2) - 9 * ball(x + 0.3, y, z, 0.2);
}

// A cube that grows by four voxels a side at each time point.
static double outline_of_cell(double x, double y, double z, int frame)
{
    return 4 * (fmax(fmax(fabs(x), fabs(y)), fabs(z)) < 0.125 * (frame + 1));
}

static double cell(double x, double y, double z, int frame)
{
    return 10 + 25 * (frame + 1) * outline_of_cell(x, y, z, frame);
}

// Eight points a side and a quarter apart. T rises along x and with time, and p is its negative.
static void write_step(int step)
{
    char name[32];
    snprintf(name, sizeof name, "run/step_%04d.vti", step);
    FILE *file = fopen(name, "w");
    require(file);
    fputs("<VTKFile type=\"ImageData\"><ImageData WholeExtent=\"0 7 0 7 0 7\" Origin=\"0 0 0\" "
          "Spacing=\"0.25 0.25 0.25\"><Piece Extent=\"0 7 0 7 0 7\"><PointData Scalars=\"p\">",
          file);
    for (int sign = -1; sign <= 1; sign += 2) {
        fprintf(file, "<DataArray type=\"Float32\" Name=\"%s\" format=\"ascii\">",
                sign < 0 ? "p" : "T");
        for (int i = 0; i < 512; i++)
            fprintf(file, "%d ", sign * (300 + 10 * (i % 8) + 100 * step));
        fputs("</DataArray>", file);
    }
    fputs("</PointData></Piece></ImageData></VTKFile>\n", file);
    assert_int_equal(fclose(file), 0);
}

static int prepare(void **state)
{
    prepare_hands(state);
    write_field("ct.nrrd", patient, 4, "list", 1);
    write_field("pet.nrrd", uptake, 4, "list", 1);
    write_field("t1.nrrd", head, 4, "list", 1);
    write_field("atlas.nrrd", atlas, 4, "list", 1);
    write_field("z.nrrd", activation, 4, "list", 1);
    write_field("cell.nrrd", cell, 0.001, "time", 3);
    write_field("cell-labels.nrrd", outline_of_cell, 0.001, "time", 3);
    scratch_text("screw.obj", "v 0 0 0\nv 4 0 40\nv 0 4 40\nv -4 0 40\nv 0 -4 40\n"
                              "f 1 3 2\nf 1 4 3\nf 1 5 4\nf 1 2 5\nf 2 3 4 5\n");
    mkdir("run", 0700);
    for (int step = 0; step < 3; step++)
        write_step(step);
    return 0;
}

// In pixels from the middle of a slice.
static void click_slice(const char *name, int right, int down)
{
    const spot slice = find(name);
    click_at(slice.x + right, slice.y + down);
}

static void write_by(const char *button, const char *name)
{
    remove(name);
    click_on(button);
    type_text(name);
    AWAIT(count_files(name));
}

static void save_measurements(void)
{
    click_on("Measure");
    write_by("Save the measurements", "measured.json");
}

// The screenshot is what the window shows of each slice, and what `render` makes of the scene.
static void assert_all_show_the_same(const char *scene)
{
    if (count_files(scene))
        saved_scene(scene);
    else
        write_by("Save", scene);
    xdotool("key", "Tab"); // and with the panel its handles
    const spot slice = find("Axial");
    const image saved = screenshot();
    pause_ms(300);
    const image shown = grab_window();
    for (int y = slice.y - slice.height / 2; y < slice.y + slice.height / 4; y++)
        assert_memory_equal(pixel_at(shown, slice.x - slice.width / 2, y),
                            pixel_at(saved, slice.x - slice.width / 2, y), 4 * slice.width);
    close_window();
    assert_runs("render", scene, "--depth-format", "d24s8", "-o", "rendered.png");
    assert_int_equal(compare_and_free(load_png("rendered.png"), saved), 0);
    free(shown.pixels);
    free(saved.pixels);
}

static void a_screw_is_planned_with_its_angle(void **state)
{
    open_window(WORDS("ct.nrrd", "screw.obj", "--mesh-color", "0,1,0", WINDOW));
    xdotool("key", "shift+y");
    click_on("Slice");
    choose("Window", "bone");

    click_on("Cut");
    click_on("Hide inside"); // round the table
    xdotool("mousemove", "325", "262", "mousedown", "1", "mousemove", "575", "262", "sleep", "0.4",
            "mousemove", "575", "330", "sleep", "0.4", "mousemove", "325", "330", "mouseup", "1");

    write_by("Save", "plan.json");
    assert_contains(file_text("plan.json"), "\"scissors\"");
    xdotool("key", "ctrl+z");
    assert_true(isnan(number_in(saved_scene("plan.json"), "volumes.0.scissors.0.0")));
    xdotool("key", "ctrl+shift+z");

    click_on("Mesh");
    click_on("Aim");
    click_slice("Axial", 30, 40);
    click_slice("Axial", 0, 0);
    type_into("Slide", 0, 1, "-5");
    assert_true(count_on_screen("rGb", find("Axial")) > 100);
    write_by("Save its transform", "screw.txt");
    write_by("Save it as placed", "placed.stl");
    click_on("Measure");
    click_on("Angle");
    click_slice("Axial", 30, 40);
    click_slice("Axial", 0, 0);
    click_slice("Axial", 0, 50);
    type_into("Its name", 0, 1, "convergence");
    save_measurements();
    assert_near(MEASURED("angles.0.degrees"), atan2(3, 4) * 180 / M_PI, 1e-6);
    assert_contains(file_text("measured.json"), "convergence");

    // The tip, which is the file's origin, has come back 5 mm from the target on slice 17.
    double m[12];
    char *text = strchr(file_text("screw.txt"), '\n');
    for (size_t i = 0; i < COUNT(m); i++)
        m[i] = strtod(text, &text);
    assert_near(m[3], 3, 1e-3);
    assert_near(m[7], 4, 1e-3);
    assert_near(m[11], 2, 1e-3);

    click_on("Slice");
    click_on("A mesh");
    for (int i = 0; i < 3; i++)
        assert_true(
            count_on_screen("rGb", find((const char *[]){"Axial", "Coronal", "Sagittal"}[i])) > 5);
    click_on("Export");
    export_picture("600", "500", "plan.png");
    assert_all_show_the_same("plan.json");
    assert_runs("render", "plan.json", "--size", "600x500", "-o", "again.png");
    assert_int_equal(png_difference("again.png", "plan.png"), 0);
    assert_runs("render", "plan.json", "--layout", "3d", "--mode", "mip", "--crop-all",
                "-64,53,-64,64,64,64", "--background", "0,0,0", "--box", "off", "-o", "table.png");
    assert_int_equal(count_in_png("table.png", "RGB"), 0);
}

static void pet_lies_over_ct(void **state)
{
    open_window(WORDS("ct.nrrd", "--iso", "500", WINDOW));
    click_on("Add");
    type_text("pet.nrrd");
    await_title("pet.nrrd");
    choose("Colour map", "hot");
    type_into("Range", 1, 2, "30");
    type_into("Range", 0, 2, "2");
    xdotool("key", "shift+y");
    const spot axial = find("Axial");
    click_on("Slice");
    drag_by("Opacity", 300, 0);
    const double lesion_pixels = M_PI * pow(16 / PIXEL_MM(4), 2);
    assert_near(count_on_screen("Rgb", axial), lesion_pixels, 0.35 * lesion_pixels);

    click_on("Measure");
    click_on("Sphere");
    click_slice("Axial", 21, 0);
    click_slice("Axial", 21, 16);
    save_measurements();
    assert_near(MEASURED("spheres.0.radius"), 16 * PIXEL_MM(4), 1e-6);
    assert_near(MEASURED("spheres.0.values.0.mean"), 940, 0);
    assert_near(MEASURED("spheres.0.values.1.mean"), 12.5, 0);
    drag_by("Sphere knob 1 on a slice", 20, 0);
    save_measurements();
    assert_near(MEASURED("spheres.0.radius"), 36 * PIXEL_MM(4), 1);
    assert_near(MEASURED("spheres.0.values.1.min"), 1.5, 0);

    // The wheel goes from slice to slice, and stops at the last.
    click_slice("Axial", 1, 1);
    xdotool("click", "--repeat", "2", "--delay", "1", "4");
    write_by("Save", "pet.json");
    assert_near(number_in(file_json("pet.json"), "cursor.2"), 10, 1e-9);
    click_slice("Axial", 9, 9);
    xdotool("click", "--repeat", "20", "--delay", "1", "4");
    assert_near(number_in(saved_scene("pet.json"), "cursor.2"), 62, 1e-9);
    close_window();
}

static void a_t1_takes_an_atlas_and_a_z_map(void **state)
{
    open_window(WORDS("t1.nrrd", WINDOW, "--slices"));
    click_on("Data");
    click_on("Attach labels");
    type_text("atlas.nrrd");
    click_on("Show label#2");
    click_on("Slice");
    click_on("Outline");
    click_on("Add");
    type_text("z.nrrd");
    await_title("z.nrrd");
    click_on("Look");
    choose("Colour map", "balance");
    type_into("Threshold", 0, 1, "3.1");
    click_on("View");
    click_on("RAS (MNI)");
    type_into("Cursor", 0, 3, "-18");
    click_on("Slice title");
    assert_false(is_shown("Coronal"));
    save_measurements();
    assert_near(MEASURED("labels.1.volume"), 32 * 32 * 32, 0);
    assert_near(MEASURED("labels.0.values.0.mean"), 60.5, 0);
    assert_near(MEASURED("labels.1.values.1.max"), 8, 0);
    assert_all_show_the_same("study.json");
    assert_near(number_in(file_json("study.json"), "cursor.0"), 18, 0);
    assert_contains(file_text("study.json"), "\"hide-labels\": \"2\"");
    assert_contains(file_text("study.json"), "\"layout\": \"axial\"");
}

static void a_segmentation_follows_its_time_lapse(void **state)
{
    open_window(WORDS("cell.nrrd", WINDOW, "--layout", "four"));
    click_on("Data");
    click_on("Attach labels");
    type_text("cell-labels.nrrd");
    click_on("4");
    for (int frame = 0; frame < 3; frame++) {
        save_measurements();
        assert_near(MEASURED("labels.0.volume"), pow(0.004 * (frame + 1), 3), 1e-15);
        assert_near(MEASURED("labels.0.values.0.mean"), 10 + 100 * (frame + 1), 0);
        xdotool("key", "Next");
    }
    xdotool("key", "Prior");
    assert_all_show_the_same("cell.json");
}

static void a_folder_of_steps_is_measured_in_metres(void **state)
{
    open_window(WORDS("run", WINDOW));
    click_on("Data");
    choose("Array", "T");
    choose("Unit", "m");
    type_into("Voxel size", 0, 1, "0.5,0.25,0.25");
    type_into("Axes", 0, 1, "nonsense");
    await_message("nonsense");
    click_on("Slice");
    choose("In 3D", "xz#2");
    click_on("Four-up");
    xdotool("key", "Prior", "u");
    click_slice("Axial", -65, 0);
    click_slice("Axial", 65, 0);
    click_on("Measure");
    click_on("Sphere");
    click_slice("Axial", 14, 14);
    click_slice("Axial", 26, 14);
    save_measurements();
    assert_near(MEASURED("rulers.0.length"), 1.15 * 4000 / 2, 1e-6);
    assert_near(MEASURED("spheres.0.values.0.mean"), 300 + 40 + 200, 0);
    assert_all_show_the_same("run.json");
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(a_screw_is_planned_with_its_angle),
        window_test(pet_lies_over_ct),
        window_test(a_t1_takes_an_atlas_and_a_z_map),
        window_test(a_segmentation_follows_its_time_lapse),
        window_test(a_folder_of_steps_is_measured_in_metres),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
