// A strip of four vertices that covers the viewport, less an inset at the left, bottom, right and
// top. Half depth is inside either clip volume.
uniform vec4 inset;

void main()
{
    vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
    gl_Position = vec4(mix(inset.xy - 1, 1 - inset.zw, corner), 0.5, 1);
}
