// Which depth modes work on this framebuffer, and which of them to use.
//
// A driver can accept a route's calls and still deliver nothing, so each mode is tried once: its
// values, as the marcher will see them, are compared with a plain glReadPixels.
#include "gl/pipeline.h"

#include <math.h>

enum { PROBE_LENGTH = 512 };
static const float unwritten = 0.0123F; // stands for pixels outside the framebuffer

// Fastest first, over a whole frame. The CPU needs depth in client memory anyway, so it goes
// straight to `host` unless there are samples to tell apart.
static const opr_depth_mode order[] = {OPR_DEPTH_MODE_SHADER, OPR_DEPTH_MODE_SHARED,
                                       OPR_DEPTH_MODE_IMAGE, OPR_DEPTH_MODE_DEPTH_TO_COLOR,
                                       OPR_DEPTH_MODE_HOST};

// Part of the viewport's middle row, from the viewport's corner.
typedef struct probe {
    int x, y, length;
    uint32_t words[2][PROBE_LENGTH]; // from the first and last depth planes
} probe;

double opr_decode_depth(uint32_t word, opr_depth_encoding encoding)
{
    float depth = 0;
    memcpy(&depth, &word, sizeof depth);
    if (encoding == OPR_DEPTH_FLOAT)
        return depth;
    return (encoding == OPR_DEPTH_HIGH_24 ? word >> 8 : word & 0xffffffU) / 16777215.0;
}

// Without `capture` this spoils the probe's place, so that old values cannot pass for fresh ones.
static opr_status take_probe(opr_gl *gl, opr_depth_mode mode, bool capture, probe *p,
                             opr_error *err)
{
    OPR_TRY(opr_hand_over(gl, mode, capture, err));
    opr_exchange *exchange = &gl->exchange;
    const opr_layout *layout = &exchange->layout;
    const size_t bytes = (size_t)p->length * 4;
    opr_status status = OPR_OK;
    for (int i = 0; i < 2 && status == OPR_OK; i++) {
        uint32_t *plane = opr_mapped_plane(exchange, OPR_BUFFER_DEPTH, i % layout->planes);
        uint32_t *place = plane + (size_t)p->y * (size_t)layout->width + p->x;
        memset(p->words[i], 0xa5, bytes);
        status = capture ? layout->link->copy(exchange, p->words[i], place, bytes, err)
                         : layout->link->copy(exchange, place, p->words[i], bytes, err);
    }
    return opr_exchange_unmap(exchange, status, err);
}

// OpenGL does not tell a window's size, but it leaves out what lies beyond when it reads.
static opr_status read_expected(opr_gl *gl, const probe *p, float *expected, opr_error *err)
{
    int x = 0, y = 0;
    OPR_TRY(opr_bind_plain_depth(gl, &x, &y, err));
    if (gl->surface.samples) {
        // The resolved copy is all there, so mark what the blit leaves untouched.
        glDepthMask(GL_TRUE);
        glClearBufferfv(GL_DEPTH, 0, &unwritten);
        OPR_TRY(opr_bind_plain_depth(gl, &x, &y, err));
    }
    for (int i = 0; i < p->length; i++)
        expected[i] = unwritten;
    glReadPixels(x + p->x, y + p->y, p->length, 1, GL_DEPTH_COMPONENT, GL_FLOAT, expected);
    return opr_gl_check("read depth", err);
}

static opr_status check_values(opr_gl *gl, opr_depth_mode mode, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    probe p = {.y = s->height / 2, .length = s->width < PROBE_LENGTH ? s->width : PROBE_LENGTH};
    p.x = (s->width - p.length) / 2;
    float expected[PROBE_LENGTH];
    OPR_TRY(take_probe(gl, mode, false, &p, err));
    OPR_TRY(take_probe(gl, mode, true, &p, err));
    OPR_TRY(read_expected(gl, &p, expected, err));
    const opr_depth_encoding encoding = opr_depth_routes[mode].encoding;
    for (int i = 0; i < p.length; i++) {
        const double low = opr_decode_depth(p.words[0][i], encoding),
                     high = opr_decode_depth(p.words[1][i], encoding);
        const bool right = expected[i] >= low - 0x1p-22 && expected[i] <= high + 0x1p-22;
        if (!right && fabsf(expected[i] - unwritten) > 0x1p-15F)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "it delivers %.7g where the depth is %.7g",
                            low, expected[i]);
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
    const bool host_is_best = !gl->links.image && !gl->surface.samples;
    for (size_t i = host_is_best ? OPR_COUNT(order) - 1 : 0; i < OPR_COUNT(order); i++)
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
    gl->setbacks++;
    opr_note(&gl->log, "falling back to depth mode host, which is slower: %s", why->message);
}
