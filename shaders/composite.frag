// One plane of the marcher's output, stretched if it marched fewer pixels than the viewport has.
uniform sampler2D picture;
uniform vec2 viewport_origin;
uniform vec2 filled; // the texels of a plane that hold this frame
uniform float first_row;
uniform float texels_per_pixel;
layout(location = 0) out vec4 color;

void main()
{
    vec2 pixel = gl_FragCoord.xy - viewport_origin;
    vec2 texel = clamp(pixel * texels_per_pixel, vec2(0.5), filled - 0.5) + vec2(0, first_row);
#ifdef SURFACE_DEPTH
    uvec4 bytes = uvec4(texelFetch(picture, ivec2(texel), 0) * 255 + 0.5);
    uint bits = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    if ((bits & 0x7fffffffu) > 0x7f800000u) // NaN: the ray never grew opaque enough
        discard;
    gl_FragDepth = uintBitsToFloat(bits);
    color = vec4(0);
#else
    color = textureLod(picture, texel / vec2(textureSize(picture, 0)), 0);
#endif
#ifdef MULTISAMPLED
    gl_FragDepth = dot(depth_extremes(ivec2(pixel)), vec2(0.5));
#endif
}
