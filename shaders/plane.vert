// A square of side 1 about the origin.
uniform mat4 to_eye;
uniform mat4 projection;
out vec2 place;

void main()
{
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = projection * to_eye * vec4(place - 0.5, 0, 1);
}
