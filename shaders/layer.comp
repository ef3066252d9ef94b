// Writes one of a layer's two textures into the buffer that the marcher reads.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0, std430) writeonly buffer Words {
    uint words[];
};
uniform int first;
uniform bool is_color, has_floats;

void main()
{
    ivec2 size = depth_size();
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size)))
        return;
    vec4 texel = texelFetch(depth_texture, at, 0);
    int index = at.y * size.x + at.x;
    if (is_color && has_floats)
        for (int i = 0; i < 4; i++)
            words[first + 4 * index + i] = floatBitsToUint(texel[i]);
    else
        words[first + index] = is_color ? packUnorm4x8(texel) : floatBitsToUint(texel.r);
}
