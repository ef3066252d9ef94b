// One plane of the marcher's output: a picture, or the bits of the volume's own depth.
uniform ivec2 viewport_origin;
uniform int first_row;
layout(location = 0) out vec4 color;

#if defined(FROM_BUFFER) && defined(SURFACE_DEPTH)
uniform usamplerBuffer plane;
#elif defined(FROM_BUFFER)
uniform samplerBuffer plane;
#elif defined(SURFACE_DEPTH)
uniform usampler2D plane;
#else
uniform sampler2D plane;
#endif

#ifdef FROM_BUFFER
uniform int width;
#define FETCH(pixel) texelFetch(plane, (pixel.y + first_row) * width + pixel.x)
#else
#define FETCH(pixel) texelFetch(plane, pixel, 0)
#endif

uniform float no_surface; // the depth to write where there is none, or -1 to write nothing

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy) - viewport_origin;
#ifdef SURFACE_DEPTH
    uint bits = FETCH(pixel).r;
    bool is_missing = (bits & 0x7fffffffu) > 0x7f800000u; // NaN: the ray never grew opaque enough
    if (is_missing && no_surface < 0)
        discard;
    color = vec4(is_missing ? no_surface : uintBitsToFloat(bits));
    gl_FragDepth = color.r;
#else
    color = FETCH(pixel);
#endif
#ifdef MULTISAMPLED
    gl_FragDepth = dot(depth_extremes(pixel), vec2(0.5));
#endif
}
