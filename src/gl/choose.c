// Which depth modes work on this framebuffer, and which of them to use.
//
// A driver can accept a route's calls and still deliver nothing, so each mode is tried once: its
// values, as the marcher will see them, are compared with a plain glReadPixels.
#include "gl/pipeline.h"

#include <math.h>

enum { PROBE_LENGTH = 512 };

// Fastest first. For the CPU depth has to reach client memory anyway, and a direct read wins.
static const opr_depth_mode cuda_order[] = {OPR_DEPTH_MODE_SHADER, OPR_DEPTH_MODE_DEPTH_TO_COLOR,
                                            OPR_DEPTH_MODE_HOST};
static const opr_depth_mode cpu_order[] = {OPR_DEPTH_MODE_HOST};

// Part of the viewport's middle row.
typedef struct probe {
    int x, y, length;
    size_t offset; // into the depth buffer, in bytes
} probe;

static probe probe_of(const opr_surface *surface)
{
    const int length = surface->width < PROBE_LENGTH ? surface->width : PROBE_LENGTH;
    const int x = (surface->width - length) / 2, y = surface->height / 2;
    return (probe){surface->x + x, surface->y + y, length,
                   ((size_t)y * (size_t)surface->width + (size_t)x) * 4};
}

static double decode(uint32_t word, opr_depth_encoding encoding)
{
    float depth = 0;
    memcpy(&depth, &word, sizeof depth);
    if (encoding == OPR_DEPTH_FLOAT)
        return depth;
    return (encoding == OPR_DEPTH_HIGH_24 ? word >> 8 : word & 0xffffffU) / 16777215.0;
}

// Hands depth over, copies the probe out, and spoils it so that it cannot pass for fresh later.
static opr_status take_probe(opr_gl *gl, opr_depth_mode mode, probe at, uint32_t *words,
                             opr_error *err)
{
    uint32_t spoiled[PROBE_LENGTH];
    memset(spoiled, 0xa5, sizeof spoiled);
    OPR_TRY(opr_hand_over(gl, mode, err));
    const opr_link *link = gl->exchange.link;
    char *shared = (char *)gl->exchange.mapped[OPR_BUFFER_DEPTH] + at.offset;
    const size_t bytes = (size_t)at.length * sizeof *words;
    opr_status status = link->copy(words, shared, bytes, err);
    if (status == OPR_OK)
        status = link->copy(shared, spoiled, bytes, err);
    const opr_status unmapped = link->unmap(&gl->exchange, status == OPR_OK ? err : NULL);
    return status == OPR_OK ? unmapped : status;
}

static opr_status check_values(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    const probe at = probe_of(&gl->surface);
    uint32_t words[PROBE_LENGTH];
    OPR_TRY(take_probe(gl, OPR_DEPTH_MODE_OFF, at, words, err));
    OPR_TRY(take_probe(gl, mode, at, words, err));

    float expected[PROBE_LENGTH];
    for (int i = 0; i < at.length; i++)
        expected[i] = NAN; // and so it stays, for pixels outside the framebuffer
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->surface.framebuffer);
    glReadPixels(at.x, at.y, at.length, 1, GL_DEPTH_COMPONENT, GL_FLOAT, expected);
    OPR_TRY(opr_gl_check("read depth", err));
    for (int i = 0; i < at.length; i++) {
        const double depth = decode(words[i], opr_depth_routes[mode].encoding);
        if (!isnan(expected[i]) && !(fabs(depth - expected[i]) <= 0x1p-22))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "it delivers %.7g where the depth is %.7g",
                            depth, expected[i]);
    }
    return OPR_OK;
}

static opr_status try_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    const opr_depth_route *route = &opr_depth_routes[mode];
    const char *obstacle = route->obstacle ? route->obstacle(gl) : NULL;
    if (!gl->surface.depth->internal)
        obstacle = "the framebuffer has no depth buffer";
    if (obstacle)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "%s", obstacle);
    // The reference for the others needs no check.
    return mode == OPR_DEPTH_MODE_HOST ? OPR_OK : check_values(gl, mode, err);
}

opr_status opr_check_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    if (mode == OPR_DEPTH_MODE_OFF)
        return OPR_OK;
    opr_verdict *verdict = &gl->verdicts[mode];
    const opr_error *result = &verdict->result;
    if (mode != OPR_DEPTH_MODE_HOST && gl->interop.status != OPR_OK) {
        result = &gl->interop;
    } else if (!verdict->known) {
        verdict->result.status = try_mode(gl, mode, &verdict->result);
        verdict->known = result->status != OPR_ERR_MEMORY; // a smaller viewport may fit
    }
    if (result->status == OPR_OK)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "depth mode %s cannot run: %s",
                    opr_depth_mode_name(mode), result->message);
}

static opr_depth_mode choose_automatically(opr_gl *gl)
{
    const bool cuda = opr_renderer_describe(gl->renderer)->backend == OPR_BACKEND_CUDA;
    const opr_depth_mode *order = cuda ? cuda_order : cpu_order;
    for (size_t i = 0; i < (cuda ? OPR_COUNT(cuda_order) : OPR_COUNT(cpu_order)); i++)
        if (opr_check_mode(gl, order[i], NULL) == OPR_OK)
            return order[i];
    if (!gl->noted_no_depth)
        opr_note(&gl->log, "the framebuffer has no depth buffer, so volumes cover everything in "
                           "it; attach one to have rays stop at geometry");
    gl->noted_no_depth = true;
    return OPR_DEPTH_MODE_OFF;
}

opr_status opr_choose_mode(opr_gl *gl, opr_depth_mode wanted, opr_depth_mode *mode, opr_error *err)
{
    *mode = wanted == OPR_DEPTH_MODE_AUTO ? choose_automatically(gl) : wanted;
    opr_error why;
    if (opr_check_mode(gl, *mode, &why) == OPR_OK)
        return OPR_OK;
    if (gl->interop.status == OPR_OK)
        return OPR_FAIL(err, why.status, "%s; use auto", why.message);
    *mode = OPR_DEPTH_MODE_HOST;
    return opr_check_mode(gl, *mode, err);
}

void opr_abandon_interop(opr_gl *gl, const opr_error *why)
{
    if (gl->interop.status != OPR_OK)
        return;
    gl->interop = *why;
    opr_note(&gl->log, "falling back to depth mode host, which is slower: %s", why->message);
}
