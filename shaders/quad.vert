// A strip of four vertices that covers the viewport. Half depth is inside either clip volume.
void main()
{
    gl_Position = vec4(gl_VertexID % 2 * 2 - 1, gl_VertexID / 2 * 2 - 1, 0.5, 1);
}
