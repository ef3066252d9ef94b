// Covers the viewport.
out vec2 place;

void main()
{
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2 * place - 1, 0, 1);
}
