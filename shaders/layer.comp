// Writes one of a layer's two textures into the buffer that the marcher reads.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0, std430) writeonly buffer Words {
    uint words[];
};
uniform int first;
uniform bool is_color;

void main()
{
    ivec2 size = depth_size();
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size)))
        return;
    vec4 texel = texelFetch(depth_texture, at, 0);
    words[first + at.y * size.x + at.x] = is_color ? packUnorm4x8(texel) : floatBitsToUint(texel.r);
}
