// Writes depth into the buffer that the marcher reads.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0, std430) writeonly buffer Depths {
    float depths[];
};
uniform ivec2 size;   // of the viewport
uniform ivec2 corner; // of the part to write

void main()
{
    ivec2 at = corner + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size)))
        return;
    vec2 range = depth_extremes(at);
    depths[at.y * size.x + at.x] = range.x;
#ifdef MULTISAMPLED
    depths[(size.y + at.y) * size.x + at.x] = range.y;
#endif
}
