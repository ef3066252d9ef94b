// Draws a depth texture as colour, for contexts without compute shaders.
uniform sampler2D depth_texture;
out float depth;

void main()
{
    depth = texelFetch(depth_texture, ivec2(gl_FragCoord.xy), 0).r;
}
