// Writes a depth texture into the buffer that the marcher reads.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D depth_texture;
layout(binding = 0, std430) writeonly buffer Depths {
    float depths[];
};

void main()
{
    ivec2 size = textureSize(depth_texture, 0);
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, size)))
        depths[at.y * size.x + at.x] = texelFetch(depth_texture, at, 0).r;
}
