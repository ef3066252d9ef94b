// One plane of the marcher's output.
uniform vec2 viewport_origin;
uniform vec2 filled; // the texels of a plane that hold this frame
uniform float first_row;
layout(location = 0) out vec4 color;

#ifdef FROM_BUFFER
uniform samplerBuffer picture;

vec4 nearest(vec2 pixel)
{
    return texelFetch(picture, int(pixel.y + first_row) * int(filled.x) + int(pixel.x));
}
#define filtered nearest
#else
// Stretched, if the marcher had fewer pixels than the viewport.
uniform sampler2D picture;
uniform float texels_per_pixel;

vec2 texel_at(vec2 pixel)
{
    return clamp(pixel * texels_per_pixel, vec2(0.5), filled - 0.5) + vec2(0, first_row);
}

vec4 nearest(vec2 pixel)
{
    return texelFetch(picture, ivec2(texel_at(pixel)), 0);
}

vec4 filtered(vec2 pixel)
{
    return textureLod(picture, texel_at(pixel) / vec2(textureSize(picture, 0)), 0);
}
#endif

void main()
{
    vec2 pixel = gl_FragCoord.xy - viewport_origin;
#ifdef SURFACE_DEPTH
    uvec4 bytes = uvec4(nearest(pixel) * 255 + 0.5);
    uint bits = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    if ((bits & 0x7fffffffu) > 0x7f800000u) // NaN: the ray never grew opaque enough
        discard;
    gl_FragDepth = uintBitsToFloat(bits);
    color = vec4(0);
#else
    color = filtered(pixel);
#endif
#ifdef MULTISAMPLED
    gl_FragDepth = dot(depth_extremes(ivec2(pixel)), vec2(0.5));
#endif
}
