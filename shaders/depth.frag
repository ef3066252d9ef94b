// Draws depth as colour. A second plane, above the first, gets the greatest sample.
out float depth;

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
#ifdef MULTISAMPLED
    int height = depth_size().y;
    vec2 range = depth_extremes(ivec2(at.x, at.y % height));
    depth = at.y < height ? range.x : range.y;
#else
    depth = depth_extremes(at).x;
#endif
}
