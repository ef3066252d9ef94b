// Included in every shader but the vertex one: a pixel's least and greatest depth.
#ifdef MULTISAMPLED
uniform sampler2DMS depth_samples;
uniform int sample_count;

ivec2 depth_size()
{
    return textureSize(depth_samples);
}

vec2 depth_extremes(ivec2 at)
{
    vec2 range = vec2(texelFetch(depth_samples, at, 0).r);
    for (int i = 1; i < sample_count; i++) {
        float depth = texelFetch(depth_samples, at, i).r;
        range = vec2(min(range.x, depth), max(range.y, depth));
    }
    return range;
}
#else
uniform sampler2D depth_texture;
uniform ivec2 depth_origin; // of the viewport, in a texture of the host's

ivec2 depth_size()
{
    return textureSize(depth_texture, 0);
}

vec2 depth_extremes(ivec2 at)
{
    return vec2(texelFetch(depth_texture, clamp(at + depth_origin, ivec2(0), depth_size() - 1), 0).r);
}
#endif
